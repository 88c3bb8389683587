import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import { childEnvironment } from "./environment.ts";
import { makeFolder } from "./files.ts";
import { nonce } from "./ids.ts";
import { endTree, type ProcessTree, sendSignal, TREE_VARIABLE } from "./process-tree.ts";
import { identify } from "./processes.ts";

export interface LoggedRun {
  command: [string, ...string[]];
  cwd: string;
  /** Takes all output, straight from the child: none of it passes through our memory. */
  log: string;
  timeoutMs: number;
  env?: NodeJS.ProcessEnv;
  /** Without it, stdin is /dev/null. */
  input?: string;
  /** Gets what is needed to end the run from another process, should this one be killed. */
  onStart?: (tree: ProcessTree) => void;
}

export interface LoggedResult {
  /** 128 plus the number of the signal, where one ended it. */
  exitCode: number;
  /** True only when we ended it. */
  timedOut: boolean;
  ms: number;
}

const runningGroups = new Set<number>();

function killRunningGroups(): void {
  for (const group of runningGroups) sendSignal(-group, "SIGKILL");
}

/** Runs a command to its end or its timeout. Nothing that it started is left running afterwards. */
export async function runLogged(run: LoggedRun): Promise<LoggedResult> {
  const [program, ...args] = run.command;
  const mark = nonce();
  const started = performance.now();
  makeFolder(dirname(run.log));
  const output = openSync(run.log, "a");
  const child = spawn(program, args, {
    cwd: run.cwd,
    env: childEnvironment({ ...run.env, PWD: run.cwd, [TREE_VARIABLE]: mark }),
    stdio: [run.input === undefined ? "ignore" : "pipe", output, output],
    detached: true,
  });
  closeSync(output);
  await once(child, "spawn");
  const exited = once(child, "exit") as Promise<[number | null, NodeJS.Signals | null]>;
  child.stdin?.on("error", () => {}).end(run.input);
  const group = child.pid as number;
  const tree: ProcessTree = { root: identify(group), mark };
  if (runningGroups.size === 0) process.on("exit", killRunningGroups);
  runningGroups.add(group);

  let ending: Promise<void> | undefined;
  const timer = setTimeout(() => {
    ending = endTree(tree);
  }, run.timeoutMs);
  try {
    run.onStart?.(tree);
    const [code, signal] = await exited;
    return {
      exitCode: code ?? 128 + (signal ? constants.signals[signal] : 0),

      timedOut: ending !== undefined,
      ms: Math.round(performance.now() - started),
    };
  } finally {
    clearTimeout(timer);
    await ending;
    sendSignal(-group, "SIGKILL");
    await endTree(tree, 0);
    runningGroups.delete(group);
    if (runningGroups.size === 0) process.off("exit", killRunningGroups);
  }
}
