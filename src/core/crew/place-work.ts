import { timeId } from "#system/ids.ts";
import { type Problem, Refusal, refuseAny } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { unmetDependencies } from "../ledger/dependencies.ts";
import { findTask, findUnreadable, type Ledger, readLedger } from "../ledger/ledger.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { announce } from "../project/events.ts";
import { requirePlaybook } from "../project/playbooks.ts";
import { isBaseCheckedOut, type Project } from "../project/project.ts";
import { may } from "../project/rights.ts";
import { findSeat, requireSeat, roster } from "../project/seats.ts";
import { launchProblems } from "./launch.ts";
import { dequeue, enqueue, readQueue, stillWaits, type WorkRequest } from "./queue.ts";
import { findRoom, type Room } from "./room.ts";
import { readRoom, wantOf } from "./room-reading.ts";
import { withCrewLock } from "./seat-record.ts";
import { settle } from "./settle.ts";
import { launchWork, listeningAgent, mailWork, messageAgent, type Started } from "./start-work.ts";

export interface Waiting {
  task: Task;
  /** What it waits for in the queue. */
  waiting: Problem[];
}

export type Placed = Started | Waiting;

function dependencyProblems(ledger: Ledger, task: Task): Problem[] {
  const unmet = unmetDependencies(ledger, task);
  if (unmet.length === 0) return [];
  const described = unmet.map((id) => `${id} (${findTask(ledger, id)?.status ?? "no such task"})`);
  const fix = `Finish ${some(unmet)} first, or let it wait its turn: team dispatch ${task.id} --queue`;
  return [{ code: "unmet-dependency", message: `${task.id} depends on ${some(described)}.`, fix }];
}

/** The seat that is to have the task, where that is a person or a guest and so gets it by mail. */
export function mailedSeat(project: Project, task: Task, seat = task.agent ?? ""): string | undefined {
  const name = findSeat(roster(project), seat);
  return name && !Object.hasOwn(project.config.agents, name) ? name : undefined;
}

/**
 * Gives a task to an agent, under the crew lock. Where it lacks only room or its dependencies, it is refused, or with
 * `queue` left waiting there.
 */
export async function placeWork(
  project: Project,
  ledger: Ledger,
  task: Task,
  request: Omit<WorkRequest, "id">,
  queue: boolean,
  room: Room = readRoom(project, ledger),
): Promise<Placed> {
  requirePlaybook(project, task);
  // It may have left the config while the task was in the queue.
  if (request.seat) requireSeat(project, request.seat);
  const guest = mailedSeat(project, task, request.seat);
  const want = wantOf(project, task, request);
  const { place, blockers = [] } = guest ? {} : findRoom(project.config, room, want);
  const waiting = [...(want.continuing ? [] : dependencyProblems(ledger, task)), ...blockers];
  const faults = guest ? [] : await launchProblems(project, place?.seat ?? want.seat, task);
  refuseAny(queue ? faults : [...waiting, ...faults]);
  if (waiting.length > 0) {
    enqueue(project, { ...request, id: task.id }, task.status === "wip");
    return { task, waiting };
  }
  const agent = want.continuing && !request.model ? listeningAgent(project, task) : undefined;
  let started: Started;
  if (!place) started = await mailWork(project, ledger, task, guest as string);
  else if (agent?.seat === place.seat) started = await messageAgent(project, ledger, task, agent);
  else started = await launchWork(project, ledger, task, place);
  const facts = { task: started.task, seat: started.seat, again: want.continuing };
  await announce(project, "dispatch", () => ({ id: `dispatch-${timeId()}`, ...facts }));
  return started;
}

/** As `startQueued`, for a caller that holds the crew lock. It stops short of the task named, whose turn has come. */
export async function drainQueue(project: Project, until?: string): Promise<Started[]> {
  const started: Started[] = [];
  let ledger: Ledger | undefined;
  let room: Room | undefined;
  for (const entry of readQueue(project)) {
    const { id, seat, model } = entry;
    if (until && sameId(id, until)) break;
    ledger ??= await readLedger(project);
    const task = findTask(ledger, id);
    if (!stillWaits(entry, task)) {
      if (!findUnreadable(ledger, id)) dequeue(project, id);
      continue;
    }
    try {
      room ??= readRoom(project, ledger);
      const placed = await placeWork(project, ledger, task, { seat, model }, true, room);
      if ("waiting" in placed) continue;
      project.observer.notice(`${task.id} had its turn, and went to ${placed.seat.name}.`);
      started.push(placed);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // Left there, it would fail again at every turn.
      dequeue(project, id);
      project.observer.notice(`${id} has left the queue. ${error.message} Try again: team dispatch ${id}`);
    }
    ledger = undefined;
    room = undefined;
  }
  return started;
}

/** Starts each queued task that has room by now. Does nothing for a seat that may not dispatch. */
export async function startQueued(project: Project): Promise<Started[]> {
  if (readQueue(project).length === 0 || !may(project, "dispatch") || !(await isBaseCheckedOut(project))) return [];
  return withCrewLock(project, async () => {
    await settle(project);
    return drainQueue(project);
  });
}
