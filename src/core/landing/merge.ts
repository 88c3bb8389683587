import { resolveCommit } from "#system/git.ts";
import { timestamp } from "#system/text.ts";
import { announceVerdict } from "../ledger/announcements.ts";
import { roomToLand } from "../ledger/base-move.ts";
import { findTask, readTask } from "../ledger/ledger.ts";
import { checkOutside } from "../ledger/outside.ts";
import { pinnedRef } from "../ledger/reports.ts";
import { storeLatestReview } from "../ledger/reviews.ts";
import { type LedgerWriter, writeLedger } from "../ledger/write.ts";
import { type Project, reopenProject, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { type Batch, batchOn } from "../review/batch.ts";
import { branchMoved } from "../review/blockers.ts";
import { askFor, type Candidate, rulesOf } from "../review/candidate.ts";
import { unaskedGuestWork } from "../review/guest-work.ts";
import { type Judgement, judge } from "../review/judge.ts";
import { recordReviews } from "../review/record.ts";
import { expectLanding, tidyExpected } from "./after-landing.ts";
import { adoptRemoteLandings, followAfterFailure } from "./catch-up.ts";
import { land } from "./land.ts";
import { lineUp, type Queued } from "./lineup.ts";
import { emptyOutcome, type MergeOutcome, skipOnRefusal } from "./outcome.ts";
import { checkRulesCurrent, landingTarget, type Target } from "./remote.ts";
import { againIfOvertaken, inLandingQueue, overtaken } from "./turns.ts";

/** Nothing that the verdict rests on may have changed while the gates ran. */
async function checkUnchanged(writer: LedgerWriter, candidates: Candidate[]): Promise<void> {
  const project = await reopenProject(writer.project);
  for (const candidate of candidates) {
    const task = findTask(writer.ledger, candidate.task.id);
    const same =
      task?.status === "review" &&
      rulesOf(project, task) === candidate.rules &&
      (await resolveCommit(project.root, pinnedRef(task.id))) === candidate.commit &&
      (await branchMoved(project, candidate)).length === 0;
    if (!same) overtaken(candidate.task.id);
  }
}

async function landPassed(
  project: Project,
  target: Target,
  queue: Queued[],
  passed: Judgement["passed"],
): Promise<MergeOutcome["landed"]> {
  const batch = passed.map(({ review }) => review.task);
  const finished = timestamp();
  const steps = passed.map(({ layer, review }) => ({
    id: review.task,
    changes: layer.changes,
    patch: { status: "done" as const, finished },
    review: { ...review, batch },
    message: queue.find(({ task }) => task.id === review.task)?.message ?? "",
  }));
  return writeLedger(project, async (writer) => {
    await checkUnchanged(
      writer,
      passed.map(({ layer }) => layer.candidate),
    );
    for (const { layer, review } of passed) await announceVerdict(project, layer.candidate.task, review);
    for (const id of batch) expectLanding(project, id);
    const commits = await land(writer, target, steps, passed.at(-1)?.layer.codeTree ?? "");
    for (const { review } of steps) storeLatestReview(project, review);
    return steps.map(({ id, review }, at) => ({ id, commit: commits[at], review }));
  });
}

/** Leaves out each task that would overwrite an uncommitted change of the owner's. */
async function admittingWithRoom(project: Project, target: Target, outcome: MergeOutcome): Promise<Batch["admits"]> {
  const checkRoom = await roomToLand(project, target.from);
  return async ({ task }, { commit }) => {
    try {
      await checkRoom(commit);
      return true;
    } catch (error) {
      skipOnRefusal(outcome, task.id, error);
      return false;
    }
  };
}

/** One move of the base. Gives what it settled, and the tasks that have to wait for the next. */
async function mergeRound(project: Project, ids: string[] | undefined): Promise<[MergeOutcome, string[]]> {
  const outcome = emptyOutcome();
  const queue = await lineUp(project, ids, outcome);
  if (queue.length === 0) return [outcome, []];
  if (project.config.land === "pr") {
    await (await import("./pull-requests.ts")).advancePullRequests(project, queue, outcome);
    return [outcome, []];
  }
  const target = await landingTarget(project);
  const queuedIds = queue.map(({ task }) => task.id);
  const adopted = await adoptRemoteLandings(project, target, queuedIds);
  if (adopted.length > 0) {
    outcome.landed.push(...adopted);
    return [outcome, queuedIds.filter((id) => !adopted.some((landing) => landing.id === id))];
  }
  await checkRulesCurrent(
    project,
    target,
    queue.map(({ task }) => task),
  );
  const [batch, admits] = await Promise.all([
    batchOn(project, target.onto, "land", queue[0]),
    admittingWithRoom(project, target, outcome),
  ]);
  const { passed, rejected, postponed } = await judge({ ...batch, admits }, queue);
  await recordReviews(project, rejected);
  if (passed.length === 0) await followAfterFailure(batch, target, rejected);
  const ready = passed.map(({ layer }) => layer.candidate.task);
  const objections = await checkOutside(project, ready);
  if (objections.length > 0) {
    outcome.skipped.push(...objections);
    return [outcome, queuedIds.filter((id) => !outcome.skipped.some(({ task }) => task === id))];
  }
  if (passed.length > 0) outcome.landed.push(...(await landPassed(project, target, queue, passed)));
  // A task that failed on a red base gets another try once a repair has landed.
  const retried = passed.length > 0 ? rejected.filter(({ reason }) => reason === "base-red") : [];
  outcome.rejected.push(...rejected.filter((review) => !retried.includes(review)));
  return [outcome, [...postponed.map(({ task }) => task.id), ...retried.map(({ task }) => task)]];
}

/**
 * Lands the named tasks, or all that are in review, in as few runs of the gates as it can. A task that cannot land
 * holds up only those that depend on it. No status changes but to `done`.
 */
export async function mergeTasks(project: Project, ids: string[] | undefined): Promise<MergeOutcome> {
  authorize(project, "land");
  await requireBaseCheckout(project);
  // Before the wait for a turn, so that a commit reported meanwhile does not count as asked for.
  for (const id of ids ?? []) {
    const task = await readTask(project, id);
    if (task.status === "review" && unaskedGuestWork(project, task)) await askFor(project, task);
  }
  return inLandingQueue(project, async () => {
    const total = emptyOutcome();
    for (let waiting = ids; waiting?.length !== 0; ) {
      const [outcome, postponed] = await againIfOvertaken(project, async () =>
        mergeRound(await reopenProject(project), waiting),
      );
      for (const { id } of outcome.landed) expectLanding(project, id);
      await tidyExpected(project);
      total.landed.push(...outcome.landed);
      total.rejected.push(...outcome.rejected);
      total.pullRequests.push(...outcome.pullRequests);
      total.skipped.push(...outcome.skipped);
      waiting = postponed;
    }
    return total;
  });
}
