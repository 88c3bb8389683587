import { statfsSync } from "node:fs";
import { freemem } from "node:os";
import { findTask, type Ledger } from "../ledger/ledger.ts";
import { latestReview } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { deliversReport, findPlaybook } from "../project/playbooks.ts";
import type { Project } from "../project/project.ts";
import { findSeat } from "../project/seats.ts";
import type { WorkRequest } from "./queue.ts";
import type { Room, RoomSeat, Want } from "./room.ts";
import { type SeatStatus, seatStatuses } from "./seat-status.ts";
import { isFresh, readWork } from "./work-record.ts";

const MIB = 1024 * 1024;
const FEWEST_INODES = 1000;

/** In MiB. */
export function freeResources(project: Project): Pick<Room, "freeMemory" | "freeDisk"> {
  const { bavail, bsize, files, ffree } = statfsSync(project.stateDir);
  return {
    // Linux counts the cache that it can give up, and no swap. macOS leaves the cache out, so it always looks full.
    freeMemory: process.platform === "linux" ? Math.floor(freemem() / MIB) : undefined,
    freeDisk: files > 0 && ffree < FEWEST_INODES ? 0 : Math.floor((bavail * bsize) / MIB),
  };
}

function roomSeat(ledger: Ledger, { name, state, task, pid, model, purpose }: SeatStatus): RoomSeat {
  if (!task) return { name, active: false, lingering: pid !== null };
  // A reviewer's seat is not the task's own, though it names the task.
  if (purpose === "review") return { name, task: `the review of ${task}`, active: true, model };
  const running = pid !== null || state === "starting";
  return { name, task, active: running && findTask(ledger, task)?.status !== "review", model };
}

export function readRoom(
  project: Project,
  ledger: Ledger,
  seats = seatStatuses(project, ledger),
  reviewOf = (id: string) => latestReview(project, id),
): Room {
  const room: Room = {
    seats: seats.map((seat) => roomSeat(ledger, seat)),
    underWay: [],
    backlog: 0,
    ...freeResources(project),
  };
  for (const task of ledger.tasks) {
    if (task.status !== "wip" && task.status !== "review") continue;
    if (deliversReport(project, task)) continue;
    const verdict = task.status === "review" ? (reviewOf(task.id)?.verdict ?? "none") : undefined;
    if (verdict === "none") room.backlog++;
    if (verdict !== "HOLD") room.underWay.push(task);
  }
  return room;
}

/** The local seat that a task's `agent` names, as the config spells it. */
export function localSeat({ config }: Project, { agent }: Task): string | undefined {
  return findSeat(Object.keys(config.agents), agent);
}

/** A fresh task goes to the seat that it names. Any other keeps its model. */
export function wantOf(project: Project, task: Task, { seat: asked, model }: Omit<WorkRequest, "id"> = {}): Want {
  // A seat that is gone must not keep a task waiting: its start is refused instead.
  const seat = findSeat(Object.keys(project.config.agents), asked ?? null);
  const named = localSeat(project, task);
  const playbook = findPlaybook(project, task);
  if (isFresh(project, task)) return { task, seat: seat ?? named, model, playbook, continuing: false };
  const work = readWork(project, task.id);
  const kept = model ? { model } : { model: work.model, harness: work.harness };
  return { task, seat, prefer: named, ...kept, playbook, continuing: true };
}
