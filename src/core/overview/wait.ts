import { lockHolder } from "#system/lock.ts";
import type { Problem } from "#system/problems.ts";
import { elapsed } from "#system/text.ts";
import { type WaitOptions, waitFor } from "#system/watch.ts";
import { queuedEntry } from "../crew/queue.ts";
import { localSeat } from "../crew/room-reading.ts";
import { crewLock, seatFolder, seatOfTask } from "../crew/seat-record.ts";
import { type SeatStatus, seatStatus, setupProblem } from "../crew/seat-status.ts";
import { settle } from "../crew/settle.ts";
import { unblocking } from "../crew/work-record.ts";
import { ledgerOf, readTask } from "../ledger/ledger.ts";
import type { Task } from "../ledger/task.ts";
import { deferredFolder, listDeferred, withDeferred } from "../mail/deferred.ts";
import { TASKS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import { WatchedLedger } from "./watched-ledger.ts";

/** How long a standstill must last, since a script's next command may be what ends it. */
const PATIENCE_MS = 5000;

export interface Waited {
  task: Task;
  seat?: SeatStatus;
  /** Why the task will not reach `review` by itself. Missing once it has. */
  problem?: Problem;
}

async function look(project: Project, id: string): Promise<Waited> {
  const stored = listDeferred(project);
  const { task } = withDeferred(project, await readTask(project, id), stored);
  const record = seatOfTask(project, id);
  const status = record && seatStatus(project, ledgerOf([task]), record.seat);
  const seat = status?.task ? status : undefined;
  return { task, seat, problem: problemOf(project, task, seat) };
}

function problemOf(project: Project, task: Task, seat: SeatStatus | undefined): Problem | undefined {
  const { id, status, reason } = task;
  if (status === "blocked" || status === "dropped") {
    const fix = status === "blocked" ? `To go on: ${unblocking(project, task)}` : `See it: team show ${id}`;
    return { code: status, message: `${id} is ${status}${reason ? `: ${reason}` : "."}`, fix };
  }
  if (status !== "wip") return undefined;
  const fix = `Start it again: team resume ${id}`;
  if (seat?.state === "dead" || seat?.state === "stopped") {
    const output = seat.output ? `\nIts last output:\n${seat.output}` : "";
    if (seat.failedSetup) {
      const problem = setupProblem({ ...seat, output: "" }, id);
      return { ...problem, message: problem.message + output };
    }
    return {
      code: seat.state,
      message: `The worker of ${id}, ${seat.name}, is ${seat.state}: ${seat.detail}${output}`,
      fix,
    };
  }
  const unseated = !seat && task.branch && localSeat(project, task) && !queuedEntry(project, id);
  return unseated ? { code: "dead", message: `${id} is wip, and no worker has it.`, fix } : undefined;
}

function isReported({ status }: Task): boolean {
  return status === "review" || status === "done";
}

/** Waits until a task is reported or done, or until it is clear that it will not be. */
export async function waitForTask(
  project: Project,
  typed: string,
  options: Pick<WaitOptions, "timeoutMs" | "signal"> = {},
): Promise<Waited> {
  const { id, status } = await readTask(project, typed);
  const { observer } = project;
  if (status === "todo" && !queuedEntry(project, id))
    observer.notice(`${id} is not started. Start it: team dispatch ${id}`);
  const ledger = new WatchedLedger(PATIENCE_MS);
  let told: string | undefined;
  let toldQueued = false;
  let stuckSince: number | undefined;
  const check = async (): Promise<Waited | undefined> => {
    await settle(project);
    const standstill =
      queuedEntry(project, id) && (await (await import("./standstill.ts")).tendQueue(project, id, ledger));
    stuckSince = standstill ? (stuckSince ?? Date.now()) : undefined;
    const seen = await look(project, id);
    const { task, seat, problem } = seen;
    if (isReported(task) || (problem && task.status !== "wip")) return seen;
    const patience = Math.min(PATIENCE_MS, project.config.limits.idle);
    if (standstill && stuckSince && Date.now() - stuckSince > patience) return { ...seen, problem: standstill };
    if (!toldQueued && !seat && queuedEntry(project, id)) {
      observer.notice(`${id} is queued. See what it waits for: team status`);
      toldQueued = true;
    }
    if (seat?.pid && seat.next && seat.state !== told)
      observer.notice(`${seat.name}: ${seat.detail ?? seat.state}. Run: ${seat.next}`);
    told = seat?.state;
    if (!problem || lockHolder(crewLock(project))) return undefined;
    // The task was read before its seat, and a worker's last act is often its report.
    const again = await look(project, id);
    return isReported(again.task) || (again.problem && again.seat?.launch === seat?.launch) ? again : undefined;
  };
  const folders = (): string[] => {
    const seat = seatOfTask(project, id)?.seat;
    return [
      ledgerPath(project, TASKS_FOLDER),
      ...(seat ? [seatFolder(project, seat), deferredFolder(project, seat)] : []),
    ];
  };
  const waited = await waitFor(check, { ...options, folders, pollMs: 500 }).finally(() => ledger.stop());
  if (waited) return waited;
  const { task, seat } = await look(project, id);
  const message = `${id} is still ${task.status} after ${elapsed(options.timeoutMs ?? 0)}.`;
  const fix = seat ? `See what it is doing: team peek ${seat.name}` : "See why: team status";
  return { task, seat, problem: isReported(task) ? undefined : { code: "timeout", message, fix } };
}
