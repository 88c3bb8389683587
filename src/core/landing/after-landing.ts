import { join } from "node:path";
import { listFolder, removeFile, writeAtomic } from "#system/files.ts";
import { resolveCommit } from "#system/git.ts";
import { retireBranch } from "../crew/release.ts";
import { untidyFolder } from "../ledger/journal.ts";
import { findTask, readLedger, readTask } from "../ledger/ledger.ts";
import { pinnedRef } from "../ledger/reports.ts";
import { recordedReview } from "../ledger/reviews.ts";
import type { Project } from "../project/project.ts";

/** Frees a landed task's seat and removes its branch. Safe to repeat, so a merge that was killed can finish it. */
async function tidyAfterLanding(project: Project, id: string): Promise<void> {
  const task = await readTask(project, id);
  const [pinned, record] = await Promise.all([
    resolveCommit(project.root, pinnedRef(id)),
    recordedReview(project, task.id),
  ]);
  // Only a landing writes `batch`, so a `done` that was typed in takes no branch away.
  if (task.status !== "done" || !pinned || !record?.batch || record.commit !== pinned) return;
  await retireBranch(project, task, pinned);
}

export function expectLanding(project: Project, id: string): void {
  writeAtomic(join(untidyFolder(project), id), "", { durable: false });
}

/** Tidies up after each expected landing, also those of a merge that was killed. Needs the turn to land. */
export async function tidyExpected(project: Project): Promise<void> {
  const ids = listFolder(untidyFolder(project));
  const ledger = ids.length > 0 ? await readLedger(project) : undefined;
  for (const id of ids) {
    if (ledger && findTask(ledger, id)) await tidyAfterLanding(project, id);
    removeFile(join(untidyFolder(project), id));
  }
}
