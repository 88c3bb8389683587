import { remove } from "#system/files.ts";
import { refuse, refuseAny } from "#system/problems.ts";
import { readLedger } from "../ledger/ledger.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import type { Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { requireSeat } from "../project/seats.ts";
import { endAgent } from "./end-agent.ts";
import { launch, launchProblems, seatConfig } from "./launch.ts";
import { clearSeat, vacate } from "./release.ts";
import { findRoom, readerWant } from "./room.ts";
import { readRoom } from "./room-reading.ts";
import { hasLiveAgent, readSeat, type SeatRecord, withCrewLock } from "./seat-record.ts";
import { conversationFile, resumableSession } from "./work-record.ts";
import { prepareWorktree } from "./worktree.ts";

/** Starts the PM in the project's root unless it runs. It goes on with its last conversation unless `fresh`. */
export async function startPm(
  project: Project,
  { prompt, fresh }: { prompt: string; fresh?: boolean },
): Promise<{ record: SeatRecord; started: boolean }> {
  authorize(project, "dispatch");
  const seat = "pm";
  const { harness, model } = project.config.pm;
  return withCrewLock(project, async () => {
    const record = readSeat(project, seat);
    if (record && hasLiveAgent(project, record)) return { record, started: false };
    refuseAny(await launchProblems(project, seat));
    await endAgent(project, seat);
    if (fresh) remove(conversationFile(project, { seat }));
    const resume = resumableSession(project, { seat }, harness);
    const checks = project.config.gates.map((gate) => gate.run);
    const request = { seat, purpose: "pm", cwd: project.root, model, prompt, resume, checks, setup: "none" } as const;
    return { record: await launch(project, request), started: true };
  });
}

export interface ReviewerRequest {
  seat: string;
  task: Task;
  /** What it is to read. It gets a detached checkout, so nothing that it writes can land. */
  commit: string;
  prompt: string;
}

/** The seat as the config spells it, if it may read this task. */
export function requireReader(project: Project, task: Task, typed: string): string {
  const seat = requireSeat(project, typed, Object.keys(project.config.agents));
  if (!sameId(seat, task.agent ?? "")) return seat;
  return refuse("own-work", `${seat} wrote ${task.id}.`, "Name another seat. See them: team status");
}

/** Starts an agent that reads another's work. It has the seat until it exits, or until `endReviewer`. */
export async function startReviewer(project: Project, request: ReviewerRequest): Promise<SeatRecord> {
  authorize(project, "review");
  const { task, commit, prompt } = request;
  const seat = requireReader(project, task, request.seat);
  const { model } = seatConfig(project, seat);
  return withCrewLock(project, async () => {
    const want = readerWant(task.id, seat);
    const { blockers = [] } = findRoom(project.config, readRoom(project, await readLedger(project)), want);
    const waits = blockers.map((blocker) => ({ ...blocker, fix: "Try again when there is room. See: team status" }));
    refuseAny([...waits, ...(await launchProblems(project, seat))]);
    await clearSeat(project, seat);
    const cwd = await prepareWorktree(project, seat, { commit });
    return launch(project, { seat, purpose: "review", task: task.id, cwd, model, prompt, checks: [], setup: "none" });
  });
}

/** Frees the reviewer's seat, unless that has gone on to something else. */
export function endReviewer(project: Project, { seat, launch }: Pick<SeatRecord, "seat" | "launch">): Promise<void> {
  return withCrewLock(project, async () => {
    const record = readSeat(project, seat);
    if (record?.launch === launch && !record.released) await vacate(project, record);
  });
}
