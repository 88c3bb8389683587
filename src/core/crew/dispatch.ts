import { git } from "#system/git.ts";
import { refuse } from "#system/problems.ts";
import { readLedger, readTask, requireTask } from "../ledger/ledger.ts";
import { checkOutside } from "../ledger/outside.ts";
import { latestReview } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { writeLedger } from "../ledger/write.ts";
import { baseRef, type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { requireSeat } from "../project/seats.ts";
import { drainQueue, mailedSeat, type Placed, placeWork } from "./place-work.ts";
import { feedbackOf } from "./prompt.ts";
import type { WorkRequest } from "./queue.ts";
import { isRunning, readRun, type SeatRecord, seatOfTask, withCrewLock, writeSeat } from "./seat-record.ts";
import { settle } from "./settle.ts";
import type { Started } from "./start-work.ts";
import { readWork, updateWork } from "./work-record.ts";

export interface DispatchRequest extends WorkRequest {
  /** With no room, wait in the queue. */
  queue?: boolean;
}

function checkStatus(project: Project, task: Task, seat: string | undefined): void {
  const { id, status } = task;
  if (status === "review") {
    refuse(
      "wrong-status",
      `${id} is reported already.`,
      `Review it with team review ${id}, or: team rework ${id} "why"`,
    );
  }
  if (status === "done" || status === "dropped") {
    refuse("wrong-status", `${id} is ${status}.`, `To open it again: team set ${id} --status todo`);
  }
  if (task.agent && !seat && status === "todo") requireSeat(project, task.agent);
  const guest = mailedSeat(project, task, seat);
  if (guest === "owner" || guest === "pm") {
    refuse("not-a-worker", `${guest} is not a worker's seat.`, `Name one: team dispatch SEAT ${id}`);
  }
}

/** The agent is there because a dispatch was killed just after starting it, so this one has only to say so. */
async function finishInterrupted(project: Project, task: Task, record: SeatRecord): Promise<Started> {
  writeSeat(project, { ...record, launcher: undefined });
  await writeLedger(project, () => {});
  const base = readWork(project, task.id).base ?? (await git(project.root, ["rev-parse", baseRef(project)]));
  return { task, seat: { name: record.seat, worktree: record.cwd, model: record.model }, base, via: "launch" };
}

/** Starts a task on a seat. One that is `wip` with no agent, or `blocked`, goes on from where it was. */
export async function dispatch(project: Project, request: DispatchRequest): Promise<Placed> {
  authorize(project, "dispatch");
  await requireBaseCheckout(project);
  const seat = request.seat && requireSeat(project, request.seat);
  const asked = await readTask(project, request.id);
  // A task that is no longer wanted is dropped by this, and refused below. An outage holds up no work.
  for (const { message } of asked.status === "todo" ? await checkOutside(project, [asked]) : [])
    project.observer.notice(message);
  return withCrewLock(project, async () => {
    await settle(project);
    await drainQueue(project, request.id);
    const ledger = await readLedger(project);
    let task = requireTask(ledger, request.id);
    const record = seatOfTask(project, task.id);
    const run = record && readRun(project, record);
    const running = record && run?.child && isRunning(record, run);
    if (record?.launcher && (task.status === "review" || (task.status === "wip" && running))) {
      return finishInterrupted(project, task, record);
    }
    checkStatus(project, task, seat);
    if (task.status === "wip" && running) {
      const fix = `Watch it with team peek ${record.seat}, or end it first: team stop ${record.seat}`;
      refuse("already-running", `${record.seat} is working on ${task.id} already.`, fix);
    }
    const wasBlocked = task.status === "blocked";
    if (wasBlocked) {
      const feedback = feedbackOf(project, latestReview(project, task.id));
      if (feedback) updateWork(project, task.id, { feedback });
    }
    const placed = await placeWork(project, ledger, task, { seat, model: request.model }, request.queue === true);
    if (!("waiting" in placed) || !wasBlocked) return placed;
    // The queue drops a blocked task, since blocking is how one is taken out of it.
    const status = task.branch ? "wip" : "todo";
    task = await writeLedger(project, (writer) => writer.patch(request.id, { status, reason: null }));
    return { ...placed, task };
  });
}
