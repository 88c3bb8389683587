import { join } from "node:path";
import { bashCommand } from "#system/bash.ts";
import { readTail, readText, remove, writeAtomic } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import { runLogged } from "#system/logged-run.ts";
import { diskFull, Refusal } from "#system/problems.ts";
import { oneLine, printable } from "#system/text.ts";
import { freeResources } from "../crew/room-reading.ts";
import { withoutModelKey } from "../harness/api.ts";
import { type CommandResult, commandOutcome } from "../ledger/reviews.ts";
import type { Gate } from "../project/config-schema.ts";
import { projectRedactor } from "../project/local-files.ts";
import { statePath } from "../project/project.ts";
import { acceptanceProgram, acceptanceResults } from "./acceptance-commands.ts";
import type { Slot } from "./checkout/pool.ts";
import { announceCommand } from "./running-commands.ts";
import { failingTests, firstFailure } from "./test-output.ts";
import type { Failure } from "./trial.ts";

const SCANNED_BYTES = 1_000_000;
const TAIL_BYTES = 8000;
const TAIL_LINES = 60;
const LOW_DISK_MIB = 1024;

/** Runs commands in one checkout, each into a log of its own. */
export class CommandRunner {
  readonly #slot: Slot;
  readonly #label: string;
  readonly #tasks: string[];
  readonly #logs: string;
  #log = "";
  #count = 0;

  /** `label` says in progress lines what is being tested. */
  constructor(slot: Slot, label: string, tasks: string[] = []) {
    this.#slot = slot;
    this.#label = label;
    this.#tasks = tasks;
    this.#logs = statePath(slot.checkout.project, "logs", "gates", timeId());
  }

  /** Setup or a gate, tried again as often as it allows. */
  async command(
    kind: "setup" | "gate",
    { run, timeout, retries = 0 }: Pick<Gate, "run" | "timeout"> & Partial<Gate>,
  ): Promise<CommandResult> {
    for (let tries = 1; ; tries++) {
      const end = await this.#bash(kind, run, bashCommand(run), timeout);
      if (end.exitCode === 0 || tries > retries) return { kind, run, ...end, ...(tries > 1 && { tries }) };
    }
  }

  async acceptance(task: string, commands: string[]): Promise<CommandResult[]> {
    const { books, project } = this.#slot.checkout;
    const [script, clock] = [join(books, "acceptance.sh"), join(books, "acceptance.clock")];
    remove(clock);
    writeAtomic(script, acceptanceProgram(commands, clock), { durable: false });
    const end = await this.#bash(
      "acceptance",
      `acceptance of ${task}`,
      ["bash", script],
      project.config.limits.acceptance,
    );
    return acceptanceResults(commands, readText(clock) ?? "", end);
  }

  /** Stands for a step of setup that we ran ourselves, and that failed with these words. */
  failedSetup(run: string, output: string): CommandResult {
    this.#log = join(this.#logs, `${++this.#count}-setup.log`);
    writeAtomic(this.#log, `${output}\n`, { durable: false });
    return { kind: "setup", run, exitCode: 1, ms: 0 };
  }

  /** Enough of the last command's output to find a runner's summary in. */
  lastOutput(): string {
    return printable(readTail(this.#log, SCANNED_BYTES));
  }

  /** Describes the command that ran last. */
  failure(command: CommandResult, task?: string): Failure {
    const { project, folder } = this.#slot.checkout;
    // It is redacted before it is cut, so that no cut can leave half a secret behind.
    const all = projectRedactor(project, folder)(readTail(this.#log, SCANNED_BYTES));
    const output = all.trimEnd().slice(-TAIL_BYTES).split("\n").slice(-TAIL_LINES).join("\n");
    return { command, task, output, failingTests: failingTests(all), firstFailure: firstFailure(all), log: this.#log };
  }

  /** A failure on a full disk says nothing about the work, so it gets no verdict and is not remembered. */
  #requireRoom(name: string): void {
    const { project } = this.#slot.checkout;
    const { freeDisk = 0 } = freeResources(project);
    // A command may have removed its own files by now.
    const saysSo = freeDisk < LOW_DISK_MIB && /No space left on device|ENOSPC/i.test(this.lastOutput());
    if (freeDisk >= Math.max(project.config.limits.disk, 1) && !saysSo) return;
    throw new Refusal([
      diskFull(`${oneLine(name, 80)} failed, and the disk of ${project.stateDir} is full: ${freeDisk} MB are free.`),
    ]);
  }

  async #bash(
    kind: string,
    name: string,
    command: [string, ...string[]],
    timeoutMs: number,
  ): Promise<Omit<CommandResult, "kind" | "run">> {
    const { checkout, noteRunning } = this.#slot;
    this.#log = join(this.#logs, `${++this.#count}-${kind}.log`);
    const finish = checkout.project.observer.step(`${this.#label}: ${name}`, this.#log);
    const running = { tasks: this.#tasks, label: this.#label, command: name, log: this.#log };
    const withdraw = announceCommand(checkout.project, running);
    let outcome: string | undefined;
    try {
      const { exitCode, ms, timedOut } = await runLogged({
        command,
        cwd: checkout.folder,
        log: this.#log,
        timeoutMs,
        env: withoutModelKey(checkout.project),
        onStart: noteRunning,
      });
      // A command that answers our signal by exiting 0 has still not finished.
      const end = timedOut ? { exitCode: exitCode || 124, ms, timedOut } : { exitCode, ms };
      outcome = commandOutcome(end);
      if (end.exitCode !== 0) this.#requireRoom(name);
      return end;
    } finally {
      withdraw();
      finish(outcome);
    }
  }
}
