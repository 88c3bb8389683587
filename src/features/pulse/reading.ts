import { endReviewer, requireReader, startReviewer } from "#core/crew/other-agents.ts";
import { rework } from "#core/crew/rework.ts";
import { readSeat, seatFolder } from "#core/crew/seat-record.ts";
import { seatStatus } from "#core/crew/seat-status.ts";
import { ledgerOf, readTask } from "#core/ledger/ledger.ts";
import { latestReview, type Review } from "#core/ledger/reviews.ts";
import type { Task } from "#core/ledger/task.ts";
import { addToThread } from "#core/mail/notes.ts";
import { latestReading, type Reading, storeReading } from "#core/overview/readings.ts";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { takeTurn } from "#core/project/take-turns.ts";
import { approveTask } from "#core/review/approve.ts";
import { makeFolder } from "#system/files.ts";
import { Refusal, refuse } from "#system/problems.ts";
import { thisProcess } from "#system/processes.ts";
import { oneLine, timestamp } from "#system/text.ts";
import { waitFor } from "#system/watch.ts";
import { type Opinion, opinionFolder, opinionOf } from "./opinion.ts";
import { readingPrompt } from "./reading-prompt.ts";

type Conclusion = Required<Pick<Reading, "outcome" | "text">>;

/** An agent is asked only about green work, so nothing that it says can pass what the gates have failed. */
function greenReview(project: Project, task: Task): Review | undefined {
  const review = task.status === "review" ? latestReview(project, task.id) : undefined;
  return review?.verdict === "PASS" || review?.verdict === "HOLD" ? review : undefined;
}

/** Takes up a reading whose waiter was killed, or else starts one. */
async function begin(project: Project, task: Task, seat: string): Promise<Reading> {
  const review = greenReview(project, task);
  const open = latestReading(project, task.id);
  const record = readSeat(project, seat);
  const isThere = record?.purpose === "review" && record.task === task.id && !record.released;
  const isRunning = isThere && seatStatus(project, ledgerOf([task]), seat).state !== "free";
  if (open?.seat === seat && !open.outcome) {
    const hasSpoken = open.commit === review?.commit && opinionOf(project, open);
    if (hasSpoken || (isRunning && record.launch === open.launch)) return { ...open, waiter: thisProcess() };
  }
  if (isThere) await endReviewer(project, record);
  if (!review) refuse("not-in-review", `${task.id} has no green verdict.`, `Get one: team review ${task.id}`);
  const { commit } = review;
  // Until the launch is known, this tells the engine that someone waits for the agent.
  storeReading(project, task.id, { seat, launch: "", commit, waiter: thisProcess() });
  const prompt = await readingPrompt(project, task, review, seat);
  const { launch } = await startReviewer(project, { seat, task, commit, prompt });
  return { seat, launch, commit, waiter: thisProcess() };
}

/** Gives the agent's opinion, or why it has none. */
async function hear(project: Project, task: Task, reading: Reading): Promise<Opinion | string> {
  const { seat } = reading;
  let told: string | undefined;
  const check = async (): Promise<Opinion | string | undefined> => {
    const { state, launch, since, detail, next } = seatStatus(project, ledgerOf([task]), seat);
    const opinion = opinionOf(project, reading);
    if (greenReview(project, await readTask(project, task.id))?.commit !== reading.commit)
      return "The task has moved on.";
    if (opinion) return opinion;
    if (state === "needs-you" && told !== state) project.observer.notice(`${seat}: ${detail} Run: ${next}`);
    told = state;
    if (state === "free" || launch !== reading.launch) return "It ended without an opinion.";
    const hasStopped = state === "idle" && Date.now() - Date.parse(since ?? "") > project.config.limits.idle;
    return hasStopped || state === "stalled" ? "It stopped without an opinion." : undefined;
  };
  makeFolder(opinionFolder(project, seat));
  const finish = project.observer.step(`${seat} reads ${task.id}`);
  const folders = (): string[] => [opinionFolder(project, seat), seatFolder(project, seat)];
  return (await waitFor(check, { folders }).finally(finish)) as Opinion | string;
}

async function follow(project: Project, task: Task, opinion: Opinion, automatic?: boolean): Promise<Conclusion> {
  const { text } = opinion;
  try {
    if (opinion.verdict !== "accept") {
      await rework(project, { id: task.id, text, automatic });
      return { outcome: "sent-back", text };
    }
    const review = latestReview(project, task.id);
    const isVetted = !review?.holds.some(({ reason }) => reason === "remote");
    // Any seat may object, but only the config's reviewer lifts a hold.
    if (review?.verdict === "HOLD" && project.actor.name === project.config.reviewer && isVetted) {
      await approveTask(project, task.id, text);
    }
    return { outcome: "accepted", text };
  } catch (error) {
    if (error instanceof Refusal) return { outcome: "undecided", text: `${text}\n\n${error.message}` };
    throw error;
  }
}

export function readingText(id: string, { seat, outcome, text = "" }: Reading): string {
  const verb =
    outcome === "accepted" ? `accepts ${id}` : outcome === "sent-back" ? `sent ${id} back` : `left ${id} undecided`;
  return `${seat} ${verb}: ${oneLine(text, 500)}`;
}

/** Has an agent that did not write a green change read it against its brief, and does what it says. */
export async function readChange(
  project: Project,
  id: string,
  typedSeat: string,
  { automatic }: { automatic?: boolean } = {},
): Promise<Reading> {
  authorize(project, "review");
  const seat = requireReader(project, await readTask(project, id), typedSeat);
  return takeTurn(project, [`reading-${id.toLowerCase()}`], `another reading of ${id}`, async () => {
    const task = await readTask(project, id);
    const reading = await begin(project, task, seat);
    storeReading(project, task.id, reading);
    const heard = await hear(project, task, reading);
    const asReader: Project = { ...project, actor: { name: seat, role: "reviewer" } };
    // The opinion is followed first, since the task cannot be merged while its reader has the seat.
    const conclusion: Conclusion =
      typeof heard === "string"
        ? { outcome: "undecided", text: heard }
        : await follow(asReader, task, heard, automatic);
    const concluded = { ...reading, ...conclusion };
    if (conclusion.outcome !== "sent-back") {
      const text = readingText(task.id, concluded);
      await addToThread(asReader, task.id, { id: reading.launch, time: timestamp(), from: seat, kind: "note", text });
    }
    storeReading(project, task.id, concluded);
    await endReviewer(project, reading);
    return concluded;
  });
}
