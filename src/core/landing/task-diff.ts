import { git, gitOptional, resolveCommit } from "#system/git.ts";
import { refuse } from "#system/problems.ts";
import { readLedger } from "../ledger/ledger.ts";
import { pinnedRef } from "../ledger/reports.ts";
import { recordedReview } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { LEDGER_PATHS } from "../project/ledger-paths.ts";
import { baseRef, type Project } from "../project/project.ts";
import { landingsIn } from "./trailers.ts";

/** The two commits between which a task's own change lies: as it landed, as it was reported, or as it stands. */
export async function taskRange(project: Project, task: Task): Promise<[from: string, to: string] | undefined> {
  const { root } = project;
  if (task.status === "done") {
    const landing = (await landingsIn(root, baseRef(project), (await readLedger(project)).tasks)).find(
      (entry) => sameId(entry.task, task.id) && !entry.reverts,
    );
    const commit = await resolveCommit(root, landing?.commit ?? (await recordedReview(project, task.id))?.landed ?? "");
    return commit ? [`${commit}^`, commit] : undefined;
  }
  const branchTip = task.branch ? await resolveCommit(root, `refs/heads/${task.branch}`) : undefined;
  const pinned = await resolveCommit(root, pinnedRef(task.id));
  const tip = task.status === "review" ? (pinned ?? branchTip) : (branchTip ?? pinned);
  const fork = tip && (await gitOptional(root, ["merge-base", baseRef(project), tip]));
  return tip && fork ? [fork, tip] : undefined;
}

export async function taskDiff(project: Project, task: Task): Promise<string> {
  const range = await taskRange(project, task);
  if (!range) refuse("no-change", `${task.id} has no commits to show.`, `See where it stands: team show ${task.id}`);
  // A landing commit carries the ledger's own changes along, which are no part of the task.
  const outside = task.status === "done" ? LEDGER_PATHS.map((path) => `:(exclude)${path}`) : [];
  return git(project.root, ["diff-tree", "-p", "-M", ...range, "--", ...outside], {
    config: { "core.quotePath": "false" },
  });
}
