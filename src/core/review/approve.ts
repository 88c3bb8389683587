import { refuse, refuseAny, USAGE } from "#system/problems.ts";
import { checkSize, timestamp } from "#system/text.ts";
import { readLedger, requireTask } from "../ledger/ledger.ts";
import { readReport } from "../ledger/reports.ts";
import { type Review, verdictLabel } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { projectRedactor } from "../project/local-files.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { storeGranted } from "./approvals.ts";
import { branchMoved, notInReview } from "./blockers.ts";
import { candidateFor } from "./candidate.ts";
import { recordReviews } from "./record.ts";

/** The owner answers to nobody. The PM is the author of a branch that it submitted and no worker made. */
function isAuthor(project: Project, task: Task): boolean {
  const { name, role } = project.actor;
  if (role === "owner") return false;
  const claimant = readReport(project, task.id)?.seat;
  return task.agent === name || (claimant === name && (role !== "pm" || !task.agent));
}

/**
 * Lets one held commit land. It covers the holds that the latest review shows, and no later commit.
 * With `seen`, it is refused unless that is still the reported commit.
 */
export async function approveTask(project: Project, id: string, reason: string, seen?: string): Promise<Review> {
  authorize(project, "judge");
  checkSize("message", Buffer.byteLength(reason));
  if (!reason.trim()) refuse(USAGE, "An approval needs its reason.", `Run: team approve ${id} --reason "…"`);
  await requireBaseCheckout(project);
  const task = requireTask(await readLedger(project), id);
  if (task.status !== "review") refuseAny([notInReview(task)]);
  if (isAuthor(project, task)) {
    refuse(
      "own-work",
      `${project.actor.name} made ${task.id}, and cannot approve it.`,
      `Ask for it: team ask owner "Approve ${task.id}?"`,
    );
  }
  const candidate = await candidateFor(project, task);
  const { previous: review, commit } = candidate;
  if (seen && seen !== commit) {
    refuse(
      "changed-meanwhile",
      `${task.id} has been reported again since.`,
      `Read the new change: team show ${task.id}`,
    );
  }
  if (!review)
    refuse("not-reviewed", `The reported commit of ${task.id} has no verdict yet.`, `Get one: team review ${task.id}`);
  if (review.verdict !== "HOLD") {
    const fix =
      review.verdict === "PASS"
        ? `Land it: team merge ${task.id}`
        : `No approval makes red green. See why: team show ${task.id}`;
    refuse("not-held", `${task.id} is ${verdictLabel(review)}, and only a HOLD can be approved.`, fix);
  }
  refuseAny(await branchMoved(project, candidate));
  const approval = {
    by: project.actor.name,
    reason: projectRedactor(project)(reason.trim()),
    commit,
    time: timestamp(),
  };
  storeGranted(project, task.id, { approval, holds: review.holds });
  const approved = { ...review, approval };
  await recordReviews(project, [approved]);
  return approved;
}
