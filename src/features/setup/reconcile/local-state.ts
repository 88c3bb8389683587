import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { dequeue, enqueue, queuedEntry } from "#core/crew/queue.ts";
import { seatOfTask, writeSeat } from "#core/crew/seat-record.ts";
import { pinnedRef } from "#core/ledger/reports.ts";
import { forgetLatestReview, latestReview, storeLatestReview } from "#core/ledger/reviews.ts";
import { idKey, sameId } from "#core/ledger/task-id.ts";
import { readMailFiles } from "#core/mail/mail-files.ts";
import { mailFolder, mailSeats } from "#core/mail/mailbox.ts";
import { type Project, statePath } from "#core/project/project.ts";
import { writeJson } from "#system/files.ts";
import { git, resolveCommit, updateRefs } from "#system/git.ts";
import type { Renumbering } from "./plan.ts";

/** What the state folder names after a task, and never holds the id inside. */
const NAMED_BY_ID = ["approvals/ID.json", "consents/ID.json", "work/ID", "attachments/ID"];

/** Open questions and stored reports and notes, which are still to reach the task's records. */
function readdressMail(project: Project, { from, to }: Renumbering): void {
  for (const seat of mailSeats(project)) {
    for (const folder of ["asked", "deferred"].map((name) => mailFolder(project, seat, name))) {
      for (const record of readMailFiles<{ id: string; task?: string }>(project, folder, ["id"])) {
        if (!sameId(record.task ?? "", from) || !/^\w+$/.test(record.id)) continue;
        writeJson(join(folder, `${record.id}.json`), { ...record, task: to });
      }
    }
  }
}

/** Hands all that this clone holds of a task to its new id. Each step can be repeated. */
export async function moveLocalState(project: Project, renumbering: Renumbering): Promise<void> {
  const { from, to, branch } = renumbering;
  const { root } = project;
  const pinned = await resolveCommit(root, pinnedRef(from));
  if (pinned) await updateRefs(root, [`update ${pinnedRef(to)} ${pinned}`, `delete ${pinnedRef(from)}`]);
  if (branch && (await resolveCommit(root, `refs/heads/${branch.from}`))) {
    await git(root, ["branch", "--move", branch.from, branch.to]);
  }
  for (const pattern of NAMED_BY_ID) {
    const pathOf = (id: string): string => statePath(project, pattern.replace("ID", idKey(id)));
    if (existsSync(pathOf(from))) renameSync(pathOf(from), pathOf(to));
  }
  const review = latestReview(project, from);
  if (review) storeLatestReview(project, { ...review, task: to });
  forgetLatestReview(project, from);
  const queued = queuedEntry(project, from);
  if (queued) enqueue(project, { ...queued, id: to }, queued.rework);
  dequeue(project, from);
  const seat = seatOfTask(project, from);
  if (seat) writeSeat(project, { ...seat, task: to, branch: branch?.to ?? seat.branch });
  readdressMail(project, renumbering);
}
