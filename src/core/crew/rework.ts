import { timeId } from "#system/ids.ts";
import { errorText, Refusal, refuse, refuseAny } from "#system/problems.ts";
import { checkSize, count, timestamp } from "#system/text.ts";
import { type Ledger, readLedger, readTask, requireTask } from "../ledger/ledger.ts";
import { readReport } from "../ledger/reports.ts";
import { latestReview, verdictLabel } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { appendToThread } from "../ledger/threads.ts";
import { writeLedger } from "../ledger/write.ts";
import type { Message } from "../mail/mailbox.ts";
import { closeQuestion } from "../mail/send.ts";
import { projectRedactor } from "../project/local-files.ts";
import { requirePlaybook } from "../project/playbooks.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize, may } from "../project/rights.ts";
import { isAnswered, questionsAbout } from "./answers.ts";
import { endAgent } from "./end-agent.ts";
import { launchProblems } from "./launch.ts";
import { mailedSeat, type Placed, placeWork } from "./place-work.ts";
import { feedbackOf } from "./prompt.ts";
import { enqueue, queuedEntry } from "./queue.ts";
import { localSeat } from "./room-reading.ts";
import { hasLiveAgent, seatOfTask, withCrewLock, writeSeat } from "./seat-record.ts";
import { settle } from "./settle.ts";
import { listeningAgent } from "./start-work.ts";
import { hasRoundLeft, readWork, updateWork, usesRound, wasBegun } from "./work-record.ts";

export interface ReworkRequest {
  id: string;
  text?: string;
  /** An entry with this id goes into the thread only once. */
  entryId?: string;
  /** Nobody asked for this one, so it is refused with `no-rounds` once `limits.rework` is used up. */
  automatic?: boolean;
}

function checkReturnable(project: Project, task: Task): void {
  const { actor } = project;
  const { id, status, agent } = task;
  if (actor.role === "reviewer" && agent === actor.name) {
    refuse("not-allowed", `${id} is the work of ${agent} itself.`, `Ask for it: team ask pm "please send ${id} back"`);
  }
  if (!wasBegun(project, task)) refuse("wrong-status", `${id} has not been started.`, `Start it: team dispatch ${id}`);
  if (status === "done" || status === "dropped") {
    refuse("wrong-status", `${id} is ${status}.`, 'Make a new task: team task --title "…"');
  }
}

/** Stores why the task goes back, and sets it `wip` with a place in the queue. A kill at any point loses nothing. */
async function sendBack(
  project: Project,
  task: Task,
  { text, automatic, entryId = timeId() }: ReworkRequest,
): Promise<Ledger> {
  const { id } = task;
  const review = latestReview(project, id);
  const work = readWork(project, id);
  const feedback = task.status === "wip" && !text ? work.feedback : feedbackOf(project, review, text);
  if (task.status === "review" && !feedback) {
    const state = review ? "has passed its review" : "has no failed review";
    refuse("nothing-to-fix", `${id} ${state}.`, `Say what to change: team rework ${id} "…"`);
  }
  const report = task.status === "review" ? (readReport(project, id)?.id ?? review?.commit) : undefined;
  const counted = !report || work.rounds.includes(report);
  const limit = project.config.limits.rework;
  if (automatic && !counted && !hasRoundLeft(limit, work, review)) {
    refuse("no-rounds", `${id} has used its ${count(limit, "round")} of rework.`, `Give it another: team rework ${id}`);
  }
  requirePlaybook(project, task);
  if (!mailedSeat(project, task)) refuseAny(await launchProblems(project, localSeat(project, task), task));
  const record = seatOfTask(project, id);
  if (record && !listeningAgent(project, task)) {
    // Ended first, so that its exit cannot pass for the report of the new attempt.
    await endAgent(project, record.seat);
    writeSeat(project, { ...record, stopped: undefined });
    await settle(project);
  }
  const rounds = counted || !usesRound(work, review) ? work.rounds : [...work.rounds, report];
  updateWork(project, id, { feedback, rounds });
  enqueue(project, { id }, true);
  const ledger = await writeLedger(project, (writer) => {
    checkReturnable(project, requireTask(writer.ledger, id));
    const verdict = task.status !== "wip" && review && `${verdictLabel(review)}: ${review.summary}`;
    const why = projectRedactor(project)([text, verdict].filter(Boolean).join("\n\n"));
    const entry = { id: entryId, time: timestamp(), from: project.actor.name, kind: "rework", text: why } as const;
    if (why) appendToThread(writer, task, entry);
    writer.patch(id, { status: "wip", reason: null });
    return writer.ledger;
  });
  // The words that unblock a task answer what its worker had asked.
  if (text && task.status === "blocked")
    for (const asked of questionsAbout(project, task)) closeQuestion(project, asked);
  return ledger;
}

function checkNotAtWork(project: Project, task: Task, text: string | undefined): void {
  const { id, status } = task;
  const record = seatOfTask(project, id);
  const busy = status === "wip" && record && !record.launcher && hasLiveAgent(project, record);
  if (!busy || queuedEntry(project, id) || (text && listeningAgent(project, task))) return;
  const fix = `Wait for its report with team wait ${id}, or end it first: team stop ${record.seat}`;
  refuse("already-running", `${record.seat} is working on ${id} already.`, fix);
}

async function withTask<T>(project: Project, id: string, work: (task: Task) => Promise<T>): Promise<T> {
  authorize(project, "judge");
  await requireBaseCheckout(project);
  return withCrewLock(project, async () => {
    await settle(project);
    return work(requireTask(await readLedger(project), id));
  });
}

async function returnTask(project: Project, task: Task, request: ReworkRequest): Promise<Placed> {
  const ledger = await sendBack(project, task, request);
  return placeWork(project, ledger, requireTask(ledger, task.id), {}, true);
}

/** Returns a task to its worker with the failing output. With no room, it waits at the head of the queue. */
export function rework(project: Project, request: ReworkRequest): Promise<Placed & { round: number }> {
  checkSize("message", Buffer.byteLength(request.text ?? ""));
  return withTask(project, request.id, async (task) => {
    checkReturnable(project, task);
    checkNotAtWork(project, task, request.text);
    const placed = await returnTask(project, task, request);
    return { ...placed, round: readWork(project, task.id).rounds.length };
  });
}

/** Returns a task whose worker is blocked for want of an answer that has come by now. */
export function returnIfAnswered(project: Project, id: string): Promise<Placed | undefined> {
  const text = "Your question has been answered.";
  return withTask(project, id, async (task) =>
    isAnswered(project, task) ? returnTask(project, task, { id, text }) : undefined,
  );
}

/** For whoever has sent a message. The message stands, whatever becomes of the task that it answers. */
export async function goOnAfter(project: Project, { kind, task: id }: Message): Promise<Placed | undefined> {
  if (kind !== "answer" || !id || !may(project, "judge")) return undefined;
  try {
    return isAnswered(project, await readTask(project, id)) ? await returnIfAnswered(project, id) : undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    project.observer.notice(`${id} cannot go on yet: ${errorText(error, " ")}`);
    return undefined;
  }
}
