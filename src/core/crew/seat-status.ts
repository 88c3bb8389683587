import { existsSync } from "node:fs";
import type { Problem } from "#system/problems.ts";
import { elapsed, oneLine } from "#system/text.ts";
import type { Activity } from "../harness/harness.ts";
import { findTask, findUnreadable, type Ledger } from "../ledger/ledger.ts";
import { latestReview } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import type { Project } from "../project/project.ts";
import { queuedEntry } from "./queue.ts";
import {
  type Exit,
  isRunning,
  localSeats,
  type Run,
  readRun,
  readSeat,
  type SeatRecord,
  worktreeOf,
} from "./seat-record.ts";
import { briefCopy } from "./work-record.ts";

export type SeatState = Activity["state"] | "free" | "stalled" | "dead" | "stopped";

export interface SeatStatus extends Partial<Pick<SeatRecord, "purpose" | "launch" | "model" | "port" | "stopped">> {
  name: string;
  state: SeatState;
  task: string | null;
  worktree: string | null;
  /** The agent's own process, or its setup's. A free seat has one while a blocked task's agent stays open. */
  pid: number | null;
  harness: string;
  /** Whether a message reaches the agent while it runs. */
  interactive?: boolean;
  /** When this state began. */
  since?: string;
  /** The dialog, the limit or the cause of death, in one line. */
  detail?: string;
  doing?: string;
  /** The command for a person to run. */
  next?: string;
  exitCode?: number | null;
  /** The setup command, where that is what died. */
  failedSetup?: string;
  /** A dead agent's last lines. */
  output?: string;
  /** Set when the task's brief has gone from the ledger: the copy made at dispatch. */
  briefCopy?: string;
}

type Condition = Pick<
  SeatStatus,
  "state" | "since" | "detail" | "doing" | "next" | "exitCode" | "failedSetup" | "output"
>;

/** Whether a task in this state needs its seat: until a verdict lets it go, or someone sets the task aside. */
function needsSeat(project: Project, task: Task): boolean {
  if (task.status !== "review") return task.status === "wip";
  const verdict = latestReview(project, task.id)?.verdict;
  return verdict !== "PASS" && verdict !== "HOLD";
}

function isTaken(project: Project, ledger: Ledger, record: SeatRecord, running: boolean): boolean {
  if (record.released) return false;
  if (record.purpose !== "work") return running || record.purpose === "pm";
  const task = findTask(ledger, record.task ?? "");
  if (!task) return running || findUnreadable(ledger, record.task ?? "") !== undefined;
  // Another local seat's name there is a wish for the next dispatch, and takes nothing from a running agent.
  return needsSeat(project, task) && (running || task.agent?.toLowerCase() === record.seat.toLowerCase());
}

function liveCondition(project: Project, { seat, time }: SeatRecord, run: Run): Condition {
  const unknown = run.phase === "agent" && !run.interactive ? "working" : "starting";
  const { state = unknown, detail = run.phase === "setup" ? "running setup" : undefined, doing } = run.activity ?? {};
  const quiet = Date.now() - Date.parse(run.progress ?? time);
  if ((state === "working" || state === "starting") && run.phase === "agent" && quiet > project.config.limits.stall) {
    const silence = `no sign of work for ${elapsed(quiet)}`;
    return { state: "stalled", since: run.progress, detail: silence, doing, next: `team peek ${seat}` };
  }
  return {
    state,
    since: run.since ?? time,
    detail,
    doing,
    next: state === "needs-you" ? `team attach ${seat}` : undefined,
  };
}

function endedCondition(project: Project, record: SeatRecord, exit: Exit | undefined, task?: Task): Condition {
  const since = exit?.time ?? record.time;
  if (task?.status === "review") {
    const failed = latestReview(project, task.id)?.verdict === "FAIL";
    const [detail, command] = failed ? ["failed its review", "rework"] : ["has reported", "review"];
    return { state: "idle", since, detail, next: `team ${command} ${task.id}` };
  }
  const next = `team resume ${record.seat}`;
  if (record.stopped) return { state: "stopped", since, detail: `by team ${record.stopped}`, next };
  if (task && queuedEntry(project, task.id)) return { state: "idle", since, detail: "waits for room to go on" };
  const detail = exit?.cause ?? "its window's process was killed, or the machine restarted";
  const { code: exitCode = null, failedSetup, output = "" } = exit ?? {};
  return { state: "dead", since, detail, next, exitCode, failedSetup, output };
}

/** With the last line that says something: npm ends every failure with the path of its log. */
export function causeOfDeath({ detail = "", output = "" }: SeatStatus): string {
  const last = output.split("\n").findLast((line) => line.trim() && !line.includes("A complete log of this run"));
  return `${detail.replace(/\.$/, "")}.${last ? ` Last line: ${oneLine(last, 120)}` : ""}`;
}

export function setupProblem(seat: SeatStatus, tasks: string): Problem {
  const cause = causeOfDeath(seat).replace("setup", () => `\`${oneLine(seat.failedSetup ?? "", 80)}\``);
  return {
    code: "setup-failed",
    message: `Setup failed, so ${tasks} cannot start: ${cause}`,
    fix: "Mend it in the config, on the base branch or on this machine, then: team resume",
  };
}

/** Read from files alone. The ledger should be one with the stored reports in it. */
export function seatStatus(project: Project, ledger: Ledger, name: string): SeatStatus {
  const config = name === "pm" ? project.config.pm : project.config.agents[name];
  const record = readSeat(project, name);
  const folder = record?.cwd ?? worktreeOf(project, name);
  const worktree = existsSync(folder) ? folder : null;
  const free: SeatStatus = { name, state: "free", task: null, worktree, pid: null, harness: config?.harness ?? "" };
  if (!record) return free;
  let run = readRun(project, record);
  const running = isRunning(record, run);
  // The runner may have written its last word between those two looks.
  if (!running && !run.exit) run = readRun(project, record);
  const pid = (running && run.child?.pid) || null;
  if (!isTaken(project, ledger, record, running)) return { ...free, pid };
  const { purpose, launch, harness, model, port, stopped, task: id } = record;
  const task = id ? findTask(ledger, id) : undefined;
  return {
    ...free,
    ...(running ? liveCondition(project, record, run) : endedCondition(project, record, run.exit, task)),
    ...{ task: id ?? null, pid, purpose, launch, harness, model, port, stopped, interactive: run.interactive },
    briefCopy: id && !task && purpose === "work" ? briefCopy(project, id) : undefined,
  };
}

/** The workers' seats, with any that left the config while it was in use. Ask for `pm` by name. */
export function seatStatuses(project: Project, ledger: Ledger): SeatStatus[] {
  const { agents } = project.config;
  return localSeats(project)
    .filter((name) => name !== "pm")
    .map((name) => seatStatus(project, ledger, name))
    .filter((seat) => Object.hasOwn(agents, seat.name) || seat.state !== "free" || seat.pid !== null);
}
