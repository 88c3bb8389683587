import { basename, dirname, join } from "node:path";
import { LANDING_LOCK } from "#core/ledger/journal.ts";
import { latestReview } from "#core/ledger/reviews.ts";
import { isOpen } from "#core/ledger/task.ts";
import { lockPath, type Project, statePath } from "#core/project/project.ts";
import { gateSlots } from "#core/review/checkout/pool.ts";
import { listFolder } from "#system/files.ts";
import { isOlder, pathsIn, type Spare, type Sweep, spareFiles } from "./spare.ts";

/** While these are held, no review or landing is under way. */
export function reviewLocks(project: Project): string[] {
  const earlier = listFolder(statePath(project, "locks")).filter((name) => name.startsWith("gate-"));
  return [...new Set([LANDING_LOCK, ...gateSlots(project), ...earlier])].map((name) => lockPath(project, name));
}

/** Logs, evidence and checkouts. What an open task's verdict rests on stays, however old. */
export function spareOfReviews({ project, ledger, cutoff }: Sweep): Spare[] {
  const verdicts = ledger.tasks.filter(isOpen).flatMap(({ id }) => latestReview(project, id) ?? []);
  const logs = pathsIn(statePath(project, "logs", "gates")).filter(
    (folder) =>
      isOlder(folder, cutoff) && !verdicts.some(({ log = "" }) => basename(dirname(log)) === basename(folder)),
  );
  const evidence = pathsIn(statePath(project, "evidence")).filter(
    (file) => isOlder(file, cutoff) && !verdicts.some(({ tree }) => basename(file).startsWith(`${tree}-`)),
  );
  const checkouts = pathsIn(statePath(project, "checkouts")).filter((folder) => {
    const pastLimit = /^\d{1,3}$/.test(basename(folder)) && Number(basename(folder)) >= project.config.limits.gates;
    return pastLimit || isOlder(join(folder, "index"), cutoff);
  });
  return [...spareFiles("log", logs), ...spareFiles("evidence", evidence), ...spareFiles("checkout", checkouts)];
}
