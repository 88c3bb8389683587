import { readText } from "#system/files.ts";
import { type Problem, Refusal, refuse } from "#system/problems.ts";
import { findTask, type Ledger, readLedger, requireTask } from "../ledger/ledger.ts";
import type { Task } from "../ledger/task.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { promptFileOf } from "./agent-environment.ts";
import { endAgent } from "./end-agent.ts";
import { startPm } from "./other-agents.ts";
import { drainQueue, type Placed, placeWork } from "./place-work.ts";
import { queuedEntry } from "./queue.ts";
import { localSeat } from "./room-reading.ts";
import { hasLiveAgent, readSeat, seatOfTask, withCrewLock } from "./seat-record.ts";
import { seatStatus } from "./seat-status.ts";
import { settle } from "./settle.ts";
import { requireLocalSeat } from "./window.ts";

export interface Resumed {
  resumed: Placed[];
  pm: boolean;
  /** Why some could not be started. They hold up no other. */
  problems: Problem[];
}

/** `wip` tasks of this machine whose agent does not run and that are not queued, also after the state was lost. */
export function abandonedTasks(project: Project, ledger: Ledger): Task[] {
  return ledger.tasks.filter((task) => {
    if (task.status !== "wip" || queuedEntry(project, task.id)) return false;
    const record = seatOfTask(project, task.id);
    return record ? !hasLiveAgent(project, record) : Boolean(localSeat(project, task) && task.branch);
  });
}

/** What a seat's or a task's name asks for. A stalled agent is ended, so that it can start again. */
async function namedTasks(project: Project, ledger: Ledger, name: string): Promise<Task[]> {
  const task = findTask(ledger, name);
  if (task && task.status !== "wip") {
    refuse(
      "wrong-status",
      `${task.id} is ${task.status}, so there is nothing to resume.`,
      `See it: team show ${task.id}`,
    );
  }
  const seat = task ? seatOfTask(project, task.id)?.seat : requireLocalSeat(project, name);
  const status = seat ? seatStatus(project, ledger, seat) : undefined;
  if (status?.state === "stalled" && status.purpose === "work") await endAgent(project, status.name);
  const abandoned = abandonedTasks(project, ledger);
  if (task && !seat && !abandoned.includes(task) && !queuedEntry(project, task.id)) {
    const message = `${task.id} is with ${task.agent ?? "nobody"}, and no seat here has begun it.`;
    refuse("no-worker", message, `Give it to one: team dispatch SEAT ${task.id}`);
  }
  if (task) return abandoned.filter((other) => other === task);
  return abandoned.filter((other) => (seatOfTask(project, other.id)?.seat ?? localSeat(project, other)) === seat);
}

async function resumePm(project: Project): Promise<boolean> {
  const record = readSeat(project, "pm");
  const prompt = record && readText(promptFileOf(project, record));
  if (!prompt) refuse("no-window", "The PM has not been started yet.", "Start it: team up");
  return (await startPm(project, { prompt })).started;
}

/** Starts dead and stopped workers again, in their worktrees and conversations: all of them, or the one named. */
export async function resume(project: Project, name?: string): Promise<Resumed> {
  authorize(project, "dispatch");
  if (name?.toLowerCase() === "pm") return { resumed: [], pm: await resumePm(project), problems: [] };
  await requireBaseCheckout(project);
  return withCrewLock(project, async () => {
    await settle(project);
    const result: Resumed = { resumed: [], pm: false, problems: [] };
    const before = await readLedger(project);
    for (const { id } of name ? await namedTasks(project, before, name) : abandonedTasks(project, before)) {
      try {
        const ledger = await readLedger(project);
        const task = requireTask(ledger, id);
        if (task.status === "wip") result.resumed.push(await placeWork(project, ledger, task, {}, true));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        result.problems.push(...error.problems);
      }
    }
    result.resumed.push(...(await drainQueue(project)));
    return result;
  });
}
