import { oneLine } from "#system/text.ts";
import { blockingReport, isAnswered } from "../crew/answers.ts";
import { unblocking } from "../crew/work-record.ts";
import { readReport } from "../ledger/reports.ts";
import { mayLand, type Review, verdictLabel } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { deliversReport, readAndClose } from "../project/playbooks.ts";
import { roster } from "../project/seats.ts";
import { guestWorkProblem } from "../review/guest-work.ts";
import { type Attempt, configStamp } from "./engine-memory.ts";
import type { Unranked } from "./need.ts";
import { latestReading } from "./readings.ts";
import { hasStoredReport, isTended, isUp, type Snapshot, workerOf } from "./snapshot.ts";

/** Whether a task's `agent` is a seat that work can be sent to. */
export function hasWorker({ project }: Snapshot, { agent }: Task): boolean {
  return roster(project).some((seat) => seat !== "pm" && seat !== "owner" && sameId(seat, agent ?? ""));
}

/** The `reviewer` seat, where it is an agent that did not write this commit and has yet to judge it. */
export function reviewerFor({ project }: Snapshot, task: Task, review: Review): string | undefined {
  const { reviewer = "", agents } = project.config;
  // Work from outside is held so that somebody here looks at it.
  const forPerson = review.holds.some(({ reason }) => reason === "remote");
  if (!Object.hasOwn(agents, reviewer) || sameId(reviewer, task.agent ?? "") || forPerson) return undefined;
  const reading = latestReading(project, task.id);
  return reading?.commit === review.commit && reading.seat === reviewer && reading.outcome ? undefined : reviewer;
}

/** Whether what the engine gave up on is still as it was then. */
export function stillRefused(snapshot: Snapshot, attempt: Attempt, task: Task | undefined): boolean {
  const { project, reviews, seats } = snapshot;
  if (!attempt.problems || attempt.config !== configStamp(project)) return false;
  if (!attempt.task) return seats.some(({ name, state }) => name === attempt.seat && state === "free");
  if (!task || task.status !== attempt.status) return false;
  const worker = workerOf(snapshot, task);
  if (task.status !== "review") return !worker || !isUp(worker);
  const judgedSince = Date.parse(reviews.get(task.id)?.time ?? "") > attempt.at;
  return readReport(project, task.id)?.id === attempt.report && !(judgedSince && attempt.action !== "merge");
}

function isWithReviewer(snapshot: Snapshot, task: Task, review: Review): boolean {
  const reviewer = isTended(snapshot) ? reviewerFor(snapshot, task, review) : undefined;
  const state = snapshot.seats.find(({ name }) => name === reviewer)?.state ?? "";
  const gaveUp = Object.values(snapshot.memory.attempts).some((tried) => tried.task === task.id && tried.problems);
  return ["free", "starting", "working", "idle"].includes(state) && !gaveUp;
}

function verdictNeed(snapshot: Snapshot, task: Task, review: Review): Unranked | undefined {
  const { id } = task;
  const label = verdictLabel(review);
  const need = (kind: Unranked["kind"], next: string): Unranked => ({
    ...{ key: `${kind}:${id}:${review.commit}:${review.reason}`, kind, task: id, since: review.time, next },
    message: `${id} is ${label}: ${review.summary}`,
  });
  if (mayLand(review)) {
    if (!review.pullRequest) return undefined;
    const message = `${id} waits for its pull request: ${review.pullRequest}`;
    return { ...need("pull-request", `Merge it there, then: team merge ${id}`), for: "owner", message };
  }
  if (review.verdict === "ERROR")
    return need("error", `See why with team show ${id}, mend it, then: team review ${id}`);
  if (review.verdict === "FAIL") {
    return hasWorker(snapshot, task) ? undefined : need("failed", `Give it to a worker: team rework ${id}`);
  }
  if (isWithReviewer(snapshot, task, review)) return undefined;
  const hold = need("hold", `Read team show ${id}, then team rework ${id} "…" or: team approve ${id} --reason "…"`);
  return { ...hold, for: snapshot.project.config.reviewer === "owner" ? "owner" : "pm" };
}

/** Its question is the need then, since the answer unblocks it. */
export function awaitsAnswer({ project, questions }: Snapshot, task: Task): boolean {
  const hasAsked = questions.some(({ from, task: id = "" }) => from === task.agent && sameId(id, task.id));
  return hasAsked && blockingReport(project, task) !== undefined;
}

export function taskNeed(snapshot: Snapshot, task: Task): Unranked | undefined {
  const { id, status, reason } = task;
  if (status === "blocked") {
    // Only once its report is applied does it show whether a question is what blocks it.
    const isInHand = isTended(snapshot) && (hasStoredReport(snapshot, task) || isAnswered(snapshot.project, task));
    if (isInHand || awaitsAnswer(snapshot, task)) return undefined;
    return {
      ...{ key: `blocked:${id}:${reason ?? ""}`, kind: "blocked", task: id },
      message: `${id} is blocked${reason ? `: ${oneLine(reason, 300)}` : "."}`,
      next: unblocking(snapshot.project, task),
    };
  }
  if (status === "review" && deliversReport(snapshot.project, task)) {
    // One that is only stored is about to be applied, and would be announced twice.
    if (isTended(snapshot) && hasStoredReport(snapshot, task)) return undefined;
    const report = readReport(snapshot.project, id);
    const message = `${id} has its findings: ${oneLine(task.title, 200)}`;
    return {
      key: `report:${id}:${report?.id}`,
      kind: "report",
      task: id,
      message,
      next: readAndClose(id),
      since: report?.time,
    };
  }
  const work = snapshot.unasked.get(id);
  if (work) {
    const { message, fix } = guestWorkProblem(task, work);
    return {
      key: `guest-work:${id}:${work.commit}`,
      kind: "guest-work",
      task: id,
      seat: work.seat,
      message,
      next: fix,
    };
  }
  const review = snapshot.reviews.get(id);
  return review && verdictNeed(snapshot, task, review);
}
