import { problemText, refuseAny } from "#system/problems.ts";
import { reportTask } from "../crew/report.ts";
import { baseTip } from "../ledger/commit.ts";
import { readLedger, requireTask } from "../ledger/ledger.ts";
import type { Review } from "../ledger/reviews.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { batchOn } from "./batch.ts";
import { branchMoved, notInReview } from "./blockers.ts";
import { askFor, candidateFor } from "./candidate.ts";
import { checkChosenFolder } from "./checkout/pool.ts";
import { judge } from "./judge.ts";
import { recordReviews } from "./record.ts";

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

/** Judges a task's reported commit on the base's tip. The verdict never changes its status. */
export async function reviewTask(project: Project, id: string, options: ReviewOptions = {}): Promise<Review> {
  authorize(project, "review");
  await requireBaseCheckout(project);
  const dir = options.dir === undefined ? undefined : checkChosenFolder(project, options.dir);
  if (options.branch) await reportTask(project, { id, branch: options.branch });
  const task = requireTask(await readLedger(project), id);
  if (task.status !== "review" && task.status !== "blocked") refuseAny([notInReview(task)]);
  const pinned = await askFor(project, task, options.commit);
  const [candidate, tip] = await Promise.all([candidateFor(project, task, pinned), baseTip(project)]);
  const [batch, moved] = await Promise.all([
    batchOn(project, tip, "review", candidate),
    branchMoved(project, candidate),
  ]);
  for (const problem of moved) project.observer.notice(problemText(problem));
  const { passed, rejected } = await judge({ ...batch, dir, fresh: options.fresh }, [
    { ...candidate, strong: candidate.strong || options.strong === true },
  ]);
  const review = (passed[0]?.review ?? rejected[0]) as Review;
  await recordReviews(project, [review]);
  return review;
}
