import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { makeFolder } from "./files.ts";
import { isAlive, type ProcessId } from "./processes.ts";
import { selfCommand } from "./self.ts";
import { waitFor } from "./watch.ts";

export interface BackgroundOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** All of its output is added to this file. */
  log: string;
}

/** Starts one of our own commands in a session of its own, with no tie to this process or its terminal. */
export function startInBackground(words: string[], { cwd, env, log }: BackgroundOptions): ChildProcess {
  const [program, ...args] = selfCommand(...words);
  makeFolder(dirname(log));
  const output = openSync(log, "a", 0o600);
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", output, output] });
  closeSync(output);
  child.unref();
  // The caller waits for a sign that it runs, and so learns of a failed start too.
  return child.on("error", () => {});
}

/** Returns once a process has ended, or at the timeout. */
export async function waitForExit(id: ProcessId, timeoutMs: number): Promise<void> {
  await waitFor(() => !isAlive(id) || undefined, { pollMs: 20, timeoutMs });
}
