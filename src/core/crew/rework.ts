import { timeId } from "#system/ids.ts";
import { refuse, refuseAny } from "#system/problems.ts";
import { checkSize, count, timestamp } from "#system/text.ts";
import { readLedger, readTask, requireTask } from "../ledger/ledger.ts";
import { readReport } from "../ledger/reports.ts";
import { latestReview, verdictLabel } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { appendToThread } from "../ledger/threads.ts";
import { writeLedger } from "../ledger/write.ts";
import { projectRedactor } from "../project/local-files.ts";
import { requirePlaybook } from "../project/playbooks.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { endAgent } from "./end-agent.ts";
import { launchProblems } from "./launch.ts";
import { mailedSeat, type Placed, placeWork } from "./place-work.ts";
import { feedbackOf } from "./prompt.ts";
import { enqueue, queuedEntry } from "./queue.ts";
import { localSeat } from "./room-reading.ts";
import { hasLiveAgent, seatOfTask, withCrewLock, writeSeat } from "./seat-record.ts";
import { settle } from "./settle.ts";
import { listeningAgent } from "./start-work.ts";
import { hasRoundLeft, readWork, updateWork, usesRound } from "./work-record.ts";

export interface ReworkRequest {
  id: string;
  text?: string;
  /** An entry with this id goes into the thread only once. */
  entryId?: string;
  /** Nobody asked for this one, so it is refused with `no-rounds` once `limits.rework` is used up. */
  automatic?: boolean;
}

function checkReturnable({ actor }: Project, { id, status, agent }: Task): void {
  if (actor.role === "reviewer" && agent === actor.name) {
    refuse("not-allowed", `${id} is the work of ${agent} itself.`, `Ask for it: team ask pm "please send ${id} back"`);
  }
  if (status === "todo") refuse("wrong-status", `${id} has not been started.`, `Start it: team dispatch ${id}`);
  if (status === "done" || status === "dropped") {
    refuse("wrong-status", `${id} is ${status}.`, 'Make a new task: team task --title "…"');
  }
}

/** Stores why the task goes back, and sets it `wip` with a place in the queue. A kill at any point loses nothing. */
async function sendBack(
  project: Project,
  task: Task,
  { text, automatic, entryId = timeId() }: ReworkRequest,
): Promise<void> {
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
  await writeLedger(project, (writer) => {
    checkReturnable(project, requireTask(writer.ledger, id));
    const verdict = task.status !== "wip" && review && `${verdictLabel(review)}: ${review.summary}`;
    const why = projectRedactor(project)([text, verdict].filter(Boolean).join("\n\n"));
    const entry = { id: entryId, time: timestamp(), from: project.actor.name, kind: "rework", text: why } as const;
    if (why) appendToThread(writer, task, entry);
    writer.patch(id, { status: "wip", reason: null });
  });
}

/** Returns a task to its worker with the failing output. With no room, it waits at the head of the queue. */
export async function rework(project: Project, request: ReworkRequest): Promise<Placed & { round: number }> {
  authorize(project, "judge");
  checkSize("message", Buffer.byteLength(request.text ?? ""));
  await requireBaseCheckout(project);
  return withCrewLock(project, async () => {
    await settle(project);
    const task = await readTask(project, request.id);
    const { id } = task;
    checkReturnable(project, task);
    const record = seatOfTask(project, id);
    const busy = task.status === "wip" && record && !record.launcher && hasLiveAgent(project, record);
    if (busy && !queuedEntry(project, id) && !(request.text && listeningAgent(project, task))) {
      const fix = `Wait for its report with team wait ${id}, or end it first: team stop ${record.seat}`;
      refuse("already-running", `${record.seat} is working on ${id} already.`, fix);
    }
    await sendBack(project, task, request);
    const ledger = await readLedger(project);
    const placed = await placeWork(project, ledger, requireTask(ledger, id), {}, true);
    return { ...placed, round: readWork(project, id).rounds.length };
  });
}
