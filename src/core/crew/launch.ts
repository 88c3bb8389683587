import { isAbsolute } from "node:path";
import { which } from "#system/exec.ts";
import { listFolder, makeFolder, remove, writeAtomic, writeJson } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import { installCommand } from "#system/install-hint.ts";
import { errorMessage, type Problem, problemsOf, refuse } from "#system/problems.ts";
import { TREE_VARIABLE } from "#system/process-tree.ts";
import { identify, isAlive, thisProcess } from "#system/processes.ts";
import { selfCommand } from "#system/self.ts";
import { timestamp } from "#system/text.ts";
import { MINUTE } from "#system/time.ts";
import { runInWindow } from "#system/tmux.ts";
import { waitFor } from "#system/watch.ts";
import { configuredCommand } from "../harness/command.ts";
import { loadHarness } from "../harness/registry.ts";
import type { Task } from "../ledger/task.ts";
import type { SeatConfig } from "../project/config-schema.ts";
import { findPlaybook } from "../project/playbooks.ts";
import type { Project } from "../project/project.ts";
import { agentEnvironment, freePort, promptFileOf } from "./agent-environment.ts";
import { endAgent, orderFile } from "./end-agent.ts";
import {
  launchFolder,
  type Run,
  readRun,
  runFile,
  type SeatRecord,
  seatFolder,
  seatMark,
  writeSeat,
} from "./seat-record.ts";
import { peek, tmuxServer } from "./window.ts";
import { readWork } from "./work-record.ts";

/** All that a window's runner is told. It holds the environment, so its file is private and is read only once. */
export interface Order {
  root: string;
  record: SeatRecord;
  config: SeatConfig;
  env: NodeJS.ProcessEnv;
  checks: string[];
  resume?: string;
  /** `optional` where the branch itself may have broken setup, which only its agent can mend. */
  setup: "required" | "optional" | "none";
}

export interface LaunchRequest
  extends Pick<SeatRecord, "seat" | "purpose" | "task" | "branch" | "cwd" | "model" | "teardown">,
    Pick<Order, "checks" | "resume" | "setup"> {
  prompt: string;
  /** In place of the seat's own. */
  config?: SeatConfig;
}

const START_TIMEOUT = MINUTE;

/** A seat's settings. For a task that asks for another harness, they are those of a seat that has it, if any does. */
export function seatConfig(project: Project, seat: string, task?: Task): SeatConfig {
  const { pm, agents } = project.config;
  const own = seat === "pm" ? pm : (agents[seat] as SeatConfig);
  if (!task) return own;
  const wish = readWork(project, task.id).agent ?? {};
  const harness = wish.harness ?? findPlaybook(project, task)?.harness ?? own.harness;
  const blank: SeatConfig = { harness, args: [], env: own.env, permissions: "ask" };
  const config = [own, ...Object.values(agents)].find((other) => other.harness === harness) ?? blank;
  return { ...config, env: { ...config.env, ...wish.env } };
}

/** What would keep a seat's agent from starting, as far as can be told beforehand. */
export async function launchProblems(project: Project, seat: string | undefined, task?: Task): Promise<Problem[]> {
  const missing = (program: string, fix: string): Problem[] => [
    { code: "not-installed", message: `${program} is not on PATH.`, fix: `${fix}, then run: team doctor` },
  ];
  const problems = which("tmux") ? [] : missing("tmux", `Install it (${installCommand("tmux")})`);
  if (!seat) return problems;
  const config = seatConfig(project, seat, task);
  const key = seat === "pm" ? "pm" : `agents.${seat}`;
  try {
    const harness = await loadHarness(config.harness);
    const program =
      configuredCommand(config)?.[0] ??
      harness.program ??
      refuse("no-command", `The seat ${seat} has no command.`, `Give it one: team config set ${key}.command PROGRAM`);
    // A relative path is one in the worktree, and setup may be what puts it there.
    const inWorktree = program.includes("/") && !isAbsolute(program);
    if (inWorktree || which(program, config.env.PATH)) return problems;
    const source = config.harness === seatConfig(project, seat).harness ? `${key} in the config` : "the task's harness";
    return [...problems, ...missing(program, `Install it or change ${source}`)];
  } catch (error) {
    return [...problems, ...problemsOf(error)];
  }
}

/** Keeps the launch before this one, whose logs may say why it had to be replaced. */
function forgetOldLaunches(project: Project, seat: string): void {
  for (const launch of listFolder(seatFolder(project, seat, "launches"))
    .sort()
    .slice(0, -1)) {
    remove(runFile(project, { seat, launch }));
    remove(launchFolder(project, { seat, launch }));
  }
}

async function untilStarted(project: Project, record: SeatRecord, pid: number): Promise<void> {
  const runner = identify(pid);
  const settled = (): Run | undefined => {
    const run = readRun(project, record);
    return run.child || run.exit || !isAlive(runner) ? readRun(project, record) : undefined;
  };
  const folders = (): string[] => [seatFolder(project, record.seat)];
  const run = await waitFor(settled, { folders, pollMs: 100, timeoutMs: START_TIMEOUT });
  if (run?.child) return;
  const cause = run?.exit?.cause ?? `its window shows:\n${(await peek(project, record.seat, 15)).output}`;
  refuse("not-started", `The agent of ${record.seat} did not start: ${cause}`, "Check the seat: team doctor");
}

/**
 * Starts an agent in the seat's window, and returns once it or its setup really runs. The caller holds the crew lock
 * and has ended the seat's last agent. `beforeStart` runs once the seat shows as starting.
 */
export async function launch(
  project: Project,
  { prompt, checks, resume, setup, config: given, ...assignment }: LaunchRequest,
  beforeStart?: () => Promise<void>,
): Promise<SeatRecord> {
  const { seat } = assignment;
  const config = given ?? seatConfig(project, seat);
  const port = await freePort(project);
  const record: SeatRecord = { ...assignment, launch: timeId(), harness: config.harness, port, time: timestamp() };
  forgetOldLaunches(project, seat);
  makeFolder(launchFolder(project, record, "harness"), 0o700);
  writeAtomic(promptFileOf(project, record), prompt, { durable: false });
  writeSeat(project, { ...record, launcher: thisProcess() });
  try {
    await beforeStart?.();
    const env = agentEnvironment(project, config, record);
    const order: Order = { root: project.root, record, config, env, checks, resume, setup };
    writeJson(orderFile(project, record), order, { mode: 0o600, durable: false });
    const runner = selfCommand("run-seat", orderFile(project, record), runFile(project, record));
    // With the seat's mark, the runner is found and waited for even when its records are gone.
    const marked = ["/usr/bin/env", `${TREE_VARIABLE}=${seatMark(project, seat)}`, ...runner];
    await untilStarted(project, record, await runInWindow(tmuxServer(project), seat, marked));
    return record;
  } catch (error) {
    await endAgent(project, seat, errorMessage(error));
    throw error;
  } finally {
    writeSeat(project, record);
  }
}
