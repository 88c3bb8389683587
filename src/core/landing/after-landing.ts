import { resolveCommit } from "#system/git.ts";
import { retireBranch } from "../crew/release.ts";
import { readTask } from "../ledger/ledger.ts";
import { pinnedRef } from "../ledger/reports.ts";
import { recordedReview } from "../ledger/reviews.ts";
import type { Project } from "../project/project.ts";

/** Frees a landed task's seat and removes its branch. Safe to repeat, so a merge that was killed can finish it. */
export async function tidyAfterLanding(project: Project, id: string): Promise<void> {
  const task = await readTask(project, id);
  const [pinned, record] = await Promise.all([
    resolveCommit(project.root, pinnedRef(id)),
    recordedReview(project, task.id),
  ]);
  // Only a landing writes `batch`, so a `done` that was typed in takes no branch away.
  if (task.status !== "done" || !pinned || !record?.batch || record.commit !== pinned) return;
  await retireBranch(project, task, pinned);
}
