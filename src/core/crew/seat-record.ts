import { listFolder, readRecord, writeJson } from "#system/files.ts";
import { withLock } from "#system/lock.ts";
import { isAlive, type ProcessId } from "#system/processes.ts";
import { MINUTE } from "#system/time.ts";
import type { Activity } from "../harness/harness.ts";
import { sameId } from "../ledger/task-id.ts";
import type { Playbook } from "../project/playbooks.ts";
import { lockPath, type Project, statePath } from "../project/project.ts";

// Each file has one writer. The holder of the crew lock writes a seat's record, and the window's runner its run.

/** What a seat was last given to do. */
export interface SeatRecord {
  seat: string;
  /** A time id, new for each start of an agent. */
  launch: string;
  purpose: "work" | "review" | "pm";
  task?: string;
  branch?: string;
  cwd: string;
  harness: string;
  model?: string;
  /** From its task's playbook, to run when the seat is given back. */
  teardown?: Playbook["teardown"];
  port: number;
  time: string;
  /** Until it has seen the agent start. */
  launcher?: ProcessId;
  /** The command that ended the agent on purpose. */
  stopped?: "stop" | "down";
  /** The seat has been given back. */
  released?: boolean;
  /** Messages whose text any later prompt of the task repeats. */
  reworkMail?: string[];
}

export interface Exit {
  /** Null where no process ran to an end that we saw. */
  code: number | null;
  /** One line. */
  cause: string;
  /** The setup command, where its failure kept the agent from starting. */
  failedSetup?: string;
  /** The last lines of the window, redacted. */
  output: string;
  time: string;
}

/** How one launch is going. */
export interface Run {
  runner?: ProcessId;
  /** Setup, and then the agent. Missing until one has really started. */
  child?: ProcessId;
  phase?: "setup" | "agent";
  interactive?: boolean;
  activity?: Activity;
  /** When the activity's state last changed. */
  since?: string;
  /** The latest sign of work. */
  progress?: string;
  /** Written last, once nothing that the launch started is left. */
  exit?: Exit;
}

export function seatFolder(project: Project, seat: string, ...parts: string[]): string {
  return statePath(project, "seats", seat, ...parts);
}

export function launchFolder(
  project: Project,
  record: Pick<SeatRecord, "seat" | "launch">,
  ...parts: string[]
): string {
  return seatFolder(project, record.seat, "launches", record.launch, ...parts);
}

export function worktreeOf(project: Project, seat: string): string {
  return statePath(project, "worktrees", seat);
}

/** Marks all that runs on a seat. It needs no record, so it outlasts the state folder. */
export function seatMark(project: Project, seat: string): string {
  return `${project.id}-seat-${seat}`;
}

export function readSeat(project: Project, seat: string): SeatRecord | undefined {
  return readRecord<SeatRecord>(seatFolder(project, seat, "seat.json"), "seat", "launch", "cwd");
}

export function writeSeat(project: Project, record: SeatRecord): void {
  writeJson(seatFolder(project, record.seat, "seat.json"), record);
}

/** Every seat that was ever used, whether or not the config still has it. */
export function usedSeats(project: Project): string[] {
  return listFolder(statePath(project, "seats"));
}

export function seatRecords(project: Project): SeatRecord[] {
  return usedSeats(project).flatMap((seat) => readSeat(project, seat) ?? []);
}

/** The PM, the config's workers, and those that it once had. */
export function localSeats(project: Project): string[] {
  return [...new Set(["pm", ...Object.keys(project.config.agents), ...usedSeats(project)])];
}

/** The seat that was given this task's work, and has not been given back. */
export function seatOfTask(project: Project, id: string): SeatRecord | undefined {
  return seatRecords(project).find(
    (record) => record.purpose === "work" && !record.released && sameId(record.task ?? "", id),
  );
}

export function runFile(project: Project, { seat, launch }: Pick<SeatRecord, "seat" | "launch">): string {
  return seatFolder(project, seat, `run-${launch}.json`);
}

export function readRun(project: Project, record: SeatRecord): Run {
  return readRecord<Run>(runFile(project, record)) ?? {};
}

export function isRunning(record: SeatRecord, run: Run): boolean {
  return !run.exit && isAlive(run.runner ?? record.launcher);
}

export function hasLiveAgent(project: Project, record: SeatRecord): boolean {
  return isRunning(record, readRun(project, record));
}

export function crewLock(project: Project): string {
  return lockPath(project, "crew");
}

/** Held to change any seat or worktree. Take it before the ledger's lock, never inside it. */
export function withCrewLock<T>(project: Project, work: () => T | Promise<T>): Promise<T> {
  // The first checkout of a large repository is made under it.
  return withLock(crewLock(project), work, { timeoutMs: 15 * MINUTE });
}
