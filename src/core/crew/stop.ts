import { existsSync } from "node:fs";
import { which } from "#system/exec.ts";
import { ifPermitted, remove } from "#system/files.ts";
import { isDiskFull, isWriteDenied } from "#system/problems.ts";
import { endTree, TREE_VARIABLE } from "#system/process-tree.ts";
import { killServer } from "#system/tmux.ts";
import { endRegisteredProcesses } from "../project/processes.ts";
import type { Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { endAgent } from "./end-agent.ts";
import { dequeue } from "./queue.ts";
import {
  hasLiveAgent,
  localSeats,
  readSeat,
  type SeatRecord,
  seatMark,
  withCrewLock,
  writeSeat,
} from "./seat-record.ts";
import { requireLocalSeat, tmuxServer } from "./window.ts";

export interface Stopped {
  seat: string;
  task: string | null;
  wasRunning: boolean;
}

/** Marked before it is ended, so that nothing takes the agent for dead and starts it again. */
function markStopped(project: Project, seat: string, by: SeatRecord["stopped"]): SeatRecord | undefined {
  const record = readSeat(project, seat);
  if (!record || record.released) return undefined;
  if (by === "stop" || hasLiveAgent(project, record)) writeSeat(project, { ...record, stopped: by });
  return record;
}

/** Ends a seat's agent and all that it started. The task keeps the seat, with its files as they are. */
export async function stopSeat(project: Project, typed: string): Promise<Stopped> {
  authorize(project, "dispatch");
  const seat = requireLocalSeat(project, typed);
  return withCrewLock(project, async () => {
    const record = markStopped(project, seat, "stop");
    if (record?.task && record.purpose === "work") dequeue(project, record.task);
    return { seat, task: record?.task ?? null, wasRunning: await endAgent(project, seat) };
  });
}

type Downed = { seats: string[]; others: number; tmux: boolean };

async function endTmux(project: Project): Promise<boolean> {
  const server = tmuxServer(project);
  const ended = existsSync(server.socket) && which("tmux") !== undefined && (await killServer(server));
  ifPermitted(() => remove(server.socket));
  await endTree({ mark: server.mark });
  return ended;
}

/** Ends every process of the project: gates, the pulse and servers, then the seats, then tmux. */
export async function down(project: Project): Promise<Downed> {
  authorize(project, "dispatch");
  try {
    return await downInOrder(project);
  } catch (error) {
    if (!isWriteDenied(error) && !isDiskFull(error)) throw error;
    // Nothing can be recorded, and an agent may be what fills the disk.
    const seats = localSeats(project).filter((seat) => {
      const record = readSeat(project, seat);
      return record && hasLiveAgent(project, record);
    });
    await Promise.all(localSeats(project).map((seat) => endTree({ mark: seatMark(project, seat) })));
    return { seats, others: 0, tmux: await endTmux(project) };
  }
}

async function downInOrder(project: Project): Promise<Downed> {
  // First, since the pulse would start again what we end.
  let others = await endRegisteredProcesses(project);
  return withCrewLock(project, async () => {
    const names = localSeats(project);
    const ended = await Promise.all(
      names.map(async (seat) => {
        markStopped(project, seat, "down");
        // Ending the caller's own seat would end the caller, so that one goes with the tmux server.
        const isCaller = process.env[TREE_VARIABLE] === seatMark(project, seat);
        return isCaller || (await endAgent(project, seat)) ? [seat] : [];
      }),
    );
    others += await endRegisteredProcesses(project);
    return { seats: ended.flat(), others, tmux: await endTmux(project) };
  });
}
