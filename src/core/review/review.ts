import { resolveCommit } from "#system/git.ts";
import { type Problem, problemText, refuseAny } from "#system/problems.ts";
import { reportTask } from "../crew/report.ts";
import { baseTip } from "../ledger/commit.ts";
import { readLedger, requireTask } from "../ledger/ledger.ts";
import type { Review } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { gatesFor } from "./batch.ts";
import { askFor, type Candidate, candidateFor } from "./candidate.ts";
import { checkChosenFolder } from "./checkout/pool.ts";
import { judge } from "./judge.ts";
import { recordReviews } from "./record.ts";
import { levelOf } from "./stack.ts";

export interface ReviewOptions {
  /** Work made elsewhere, which is reported first. */
  branch?: string;
  /** Refuses if another commit than this has been reported. */
  commit?: string;
  dir?: string;
  strong?: boolean;
  /** Runs everything again, whatever evidence there is. */
  fresh?: boolean;
}

export function notInReview({ id, status }: Task): Problem {
  const fixes: Partial<Record<Task["status"], string>> = {
    todo: `Start it with team dispatch ${id}, or name finished work: team review ${id} --branch BRANCH`,
    wip: `Wait for its report: team wait ${id}`,
    done: `Run its commands again: team audit --replay ${id}`,
  };
  const fix = fixes[status] ?? `Put it back in review: team set ${id} --status review`;
  return { code: "not-in-review", message: `${id} is ${status}, not in review.`, fix };
}

/** Commits after the reported one would be left behind by a landing. */
export async function branchMoved({ root }: Project, { task, commit }: Candidate): Promise<Problem | undefined> {
  const tip = task.branch && (await resolveCommit(root, `refs/heads/${task.branch}`));
  if (!tip || tip === commit) return undefined;
  return {
    code: "branch-moved",
    message: `${task.branch} has moved since ${task.id} was reported at ${commit.slice(0, 12)}.`,
    fix: `Review its new tip: team review ${task.id} --branch ${task.branch}`,
  };
}

/** Judges a task's reported commit on the base's tip. The verdict never changes its status. */
export async function reviewTask(project: Project, id: string, options: ReviewOptions = {}): Promise<Review> {
  authorize(project, "review");
  await requireBaseCheckout(project);
  const dir = options.dir === undefined ? undefined : checkChosenFolder(project, options.dir);
  if (options.branch) await reportTask(project, { id, branch: options.branch });
  const task = requireTask(await readLedger(project), id);
  if (task.status !== "review" && task.status !== "blocked") refuseAny([notInReview(task)]);
  await askFor(project, task, options.commit);
  const [candidate, base] = await Promise.all([
    candidateFor(project, task),
    baseTip(project).then((tip) => levelOf(project, tip)),
  ]);
  const moved = await branchMoved(project, candidate);
  if (moved) project.observer.notice(problemText(moved));
  const batch = { project, base, gates: gatesFor(project, "review", candidate), dir, fresh: options.fresh };
  const { passed, rejected } = await judge(batch, [
    { ...candidate, strong: candidate.strong || options.strong === true },
  ]);
  const review = (passed[0]?.review ?? rejected[0]) as Review;
  await recordReviews(project, [review]);
  return review;
}
