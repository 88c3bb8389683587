import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { createAtomic, hasCoarseClock, writeAtomic } from "#system/files.ts";
import { errorMessage, refuse } from "#system/problems.ts";
import { stampOf } from "#system/stat-cache.ts";
import { checkSize } from "#system/text.ts";
import { withLedgerLock } from "../project/ledger-lock.ts";
import { ledgerPath, type Project, requireBaseCheckout } from "../project/project.ts";
import { writeBoard } from "./board-file.ts";
import { readTaskText } from "./brief.ts";
import { journalFile } from "./journal.ts";
import { type Ledger, ledgerFromIndex, requireTask } from "./ledger.ts";
import { completeTask, type Task, type TaskPatch } from "./task.ts";
import { taskFile } from "./task-entry.ts";
import { parseTask, patchTask } from "./task-file.ts";
import { idKey } from "./task-id.ts";
import { TaskIndex } from "./task-index.ts";
import { RecordWriter } from "./write-records.ts";

/** The only way to change a task. `writeLedger` hands one out while it holds the lock. */
export class LedgerWriter extends RecordWriter {
  #index: TaskIndex;
  #ledger: Ledger | undefined;

  constructor(project: Project, index: TaskIndex) {
    super(project);
    this.#index = index;
  }

  /** With this writer's changes so far. */
  get ledger(): Ledger {
    this.#ledger ??= ledgerFromIndex(this.#index.rows);
    return this.#ledger;
  }

  /** Reads the tasks again, after git has changed their files. */
  async reload(): Promise<void> {
    this.#index = await TaskIndex.read(this.project);
    this.#ledger = undefined;
  }

  /** Adds a task file, and never replaces one. */
  create(name: string, text: string): Task {
    return this.#store(name, text, (path) => {
      if (!createAtomic(path, text)) refuse("exists", `${taskFile(name)} exists already.`, "Choose another id.");
    });
  }

  /** Changes a task's file through a function of its whole text. */
  rewrite(task: Task, change: (text: string) => string): Task {
    const old = readTaskText(this.project, task);
    const text = change(old);
    return text === old ? task : this.#store(basename(task.file), text, (path) => writeAtomic(path, text));
  }

  patch(id: string, patch: TaskPatch): Task {
    return this.rewrite(requireTask(this.ledger, id), (text) => patchTask(text, patch));
  }

  async flush(): Promise<void> {
    this.#index.save();
    try {
      await writeBoard(this.project, this.ledger);
    } catch (error) {
      // The change itself is stored, and failing now would have the caller make it twice.
      this.project.observer.notice(`BOARD.md is out of date: ${errorMessage(error)}`);
    }
  }

  #store(name: string, text: string, save: (path: string) => void): Task {
    const file = taskFile(name);
    const path = ledgerPath(this.project, file);
    checkSize("brief", Buffer.byteLength(text));
    const task = completeTask(parseTask(text, file), file);
    save(path);
    const stats = statSync(path);
    const at = this.#index.put({ name, stamp: hasCoarseClock(stats) ? 0 : stampOf(stats), entry: task });
    this.#ledger = this.#ledger && withTask(this.#ledger, task, at);
    return task;
  }
}

/** Updates a ledger with no faults in place, which spares a large one a rebuild. `at` is the task's place in the index. */
function withTask(ledger: Ledger, task: Task, at: number): Ledger | undefined {
  if (ledger.duplicates.length > 0 || ledger.unreadable.length > 0) return undefined;
  const old = ledger.byId.get(idKey(task.id));
  if (old ? old.file !== task.file : ledger.tasks.some((known) => known.file === task.file)) return undefined;
  ledger.tasks.splice(at, old ? 1 : 0, task);
  ledger.byId.set(idKey(task.id), task);
  return ledger;
}

/** Runs a change under the ledger's lock, after finishing any interrupted landing, and then regenerates BOARD.md. */
export async function writeLedger<T>(project: Project, change: (writer: LedgerWriter) => T | Promise<T>): Promise<T> {
  await requireBaseCheckout(project);
  return withLedgerLock(project, async () => {
    const writer = new LedgerWriter(project, await TaskIndex.read(project));
    if (existsSync(journalFile(project))) await (await import("./base-move.ts")).finishBaseMove(writer);
    const result = await change(writer);
    await writer.flush();
    return result;
  });
}
