import { spawn } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { errorCode, Refusal } from "./problems.ts";

export interface ExecOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** Asks it to end, and then waits for that. */
  signal?: AbortSignal;
  /** Runs in its own process group, so that it finishes and frees its locks even if our whole group is killed. */
  uninterruptible?: boolean;
}

export interface ExecResult {
  /** Null when a signal ended it. */
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Runs a program whose output fits in memory, from an argument list. Any exit code is a result. */
export function exec(program: string, args: string[], options: ExecOptions = {}): Promise<ExecResult> {
  return new Promise((done, fail) => {
    const { cwd, env, input, timeoutMs, uninterruptible } = options;
    const child = spawn(program, args, {
      cwd,
      env,
      timeout: timeoutMs,
      detached: uninterruptible,
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
    });
    const end = (): boolean => child.kill();
    options.signal?.addEventListener("abort", end);
    child.on("close", () => options.signal?.removeEventListener("abort", end));
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    // A program that stops reading says why in its exit code.
    child.stdin?.on("error", () => {}).end(input);
    child.on("error", (error) => fail(errorCode(error) === "ENOENT" ? notFound(program, cwd) : error));
    child.on("close", (exitCode) =>
      done({ exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    );
  });
}

function notFound(program: string, cwd: string | undefined): Refusal {
  if (cwd && !existsSync(cwd)) {
    return new Refusal([{ code: "no-folder", message: `${cwd} does not exist.`, fix: "Run: team doctor" }]);
  }
  return new Refusal([
    { code: "not-installed", message: `${program} is not on PATH.`, fix: `Install ${program}, then run: team doctor` },
  ]);
}

/** The absolute path that a shell would run for this name. */
export function which(program: string, path = process.env.PATH ?? "", cwd = "."): string | undefined {
  const folders = program.includes("/") ? [""] : path.split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
