import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { writeJson } from "#system/files.ts";
import { errorCode } from "#system/problems.ts";
import { endTree, TREE_VARIABLE } from "#system/process-tree.ts";
import { identify, thisProcess } from "#system/processes.ts";
import { oneLine, timestamp } from "#system/text.ts";
import type { Exit, Run } from "../seat-record.ts";

export type Ending = Pick<Exit, "code" | "cause" | "failedSetup">;

/** Runs a launch's programs one after the other, keeps the file that says how it goes, and leaves nothing running. */
export class Parent {
  run: Run = { runner: thisProcess() };
  /** Why we are ending the program ourselves. */
  interruption: string | undefined;
  readonly #runFile: string;
  readonly #cwd: string;
  readonly #mark: string;

  constructor(runFile: string, cwd: string, mark: string) {
    this.#runFile = runFile;
    this.#cwd = cwd;
    this.#mark = mark;
  }

  /** False once the state folder has been deleted, which must then stay so. */
  get hasHome(): boolean {
    return existsSync(this.#runFile);
  }

  record(change: Partial<Run>): void {
    this.run = { ...this.run, ...change };
    if (this.hasHome) writeJson(this.#runFile, this.run);
  }

  interrupt(cause: string): void {
    this.interruption ??= cause;
    void this.endChild();
  }

  endChild(): Promise<void> {
    return endTree({ root: this.run.child, mark: this.#mark });
  }

  /** Returns once the program runs. Its `exited` resolves when all that it started has ended too. */
  async start(
    facts: Pick<Run, "phase" | "interactive">,
    [program, ...args]: [string, ...string[]],
    extra?: NodeJS.ProcessEnv,
  ): Promise<{ pid: number; exited: Promise<Ending> }> {
    if (this.interruption) throw new Error(this.interruption);
    const env = { ...process.env, ...extra, [TREE_VARIABLE]: this.#mark };
    const stdin = facts.phase === "setup" ? "ignore" : "inherit";
    const child = spawn(program, args, { cwd: this.#cwd, env, stdio: [stdin, "inherit", "inherit"] });
    await once(child, "spawn").catch((error) => {
      const why = errorCode(error) === "ENOENT" ? "it, or the interpreter that it names, is missing" : errorCode(error);
      throw new Error(`${program} cannot be run: ${why}.`);
    });
    const pid = child.pid as number;
    const now = new Date().toISOString();
    this.record({ ...facts, child: identify(pid) ?? { pid, started: "ended" }, since: now, progress: now });
    if (this.interruption) void this.endChild();
    const exited = once(child, "exit").then(async ([code, signal]): Promise<Ending> => {
      await this.endChild();
      if (!signal) return { code, cause: `exited with code ${code}` };
      return { code: 128 + constants.signals[signal as NodeJS.Signals], cause: `was killed by ${signal}` };
    });
    return { pid, exited };
  }

  async finish(ending: Ending, output: string): Promise<void> {
    await endTree({ root: thisProcess(), mark: this.#mark }, 0);
    const { code, cause, failedSetup } = this.interruption ? { code: ending.code, cause: this.interruption } : ending;
    this.record({ exit: { code, cause: oneLine(cause, 500), failedSetup, output, time: timestamp() } });
  }
}
