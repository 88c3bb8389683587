import { listFolder } from "#system/files.ts";
import { type Problem, Refusal, refuse } from "#system/problems.ts";
import { cachedByStat } from "#system/stat-cache.ts";
import { didYouMean } from "#system/suggest.ts";
import { TASKS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "../project/project.ts";
import { completeTask, type Task } from "./task.ts";
import {
  isTaskFileName,
  isUnreadable,
  readTaskEntry,
  type TaskEntry,
  taskFile,
  type Unreadable,
} from "./task-entry.ts";
import { idKey, namesTask, sameId } from "./task-id.ts";
import { TaskIndex } from "./task-index.ts";
import type { TaskRow } from "./task-rows.ts";

/** All tasks at one moment. */
export interface Ledger {
  /** In id order. */
  tasks: Task[];
  /** By `idKey`. */
  byId: Map<string, Task>;
  /** Tasks whose id another file holds as well. */
  duplicates: Task[];
  unreadable: (Unreadable & { name: string })[];
}

export function ledgerOf(tasks: Task[], unreadable: Ledger["unreadable"] = []): Ledger {
  const byId = new Map<string, Task>();
  const duplicates: Task[] = [];
  for (const task of tasks) {
    const key = idKey(task.id);
    if (byId.has(key)) duplicates.push(task);
    else byId.set(key, task);
  }
  return { tasks, byId, duplicates, unreadable };
}

export function ledgerFromIndex(rows: TaskRow[]): Ledger {
  const tasks: Task[] = [];
  const unreadable: Ledger["unreadable"] = [];
  for (const { name, entry } of rows) {
    if (isUnreadable(entry)) unreadable.push({ ...entry, name });
    else tasks.push(entry);
  }
  return ledgerOf(tasks, unreadable);
}

export async function readLedger(project: Project): Promise<Ledger> {
  const index = await TaskIndex.read(project);
  index.save();
  return ledgerFromIndex(index.rows);
}

export function findTask(ledger: Ledger, id: string): Task | undefined {
  return ledger.byId.get(idKey(id));
}

/** The unreadable file that seems to hold this id, if there is one. */
export function findUnreadable(ledger: Ledger, id: string): Unreadable | undefined {
  return ledger.unreadable.find((file) => (file.id ? sameId(file.id, id) : namesTask(file.name, id)));
}

export function duplicateProblem(ledger: Ledger, twin: Task): Problem {
  return {
    code: "duplicate-id",
    message: `${twin.id} is the id of both ${findTask(ledger, twin.id)?.file} and ${twin.file}.`,
    fix: "Give the later one a new id, with its records and the tasks that depend on it: team reconcile",
    file: twin.file,
  };
}

/** The one task with this id, or a refusal that says why there is not exactly one. */
export function requireTask(ledger: Ledger, id: string): Task {
  const twin = ledger.duplicates.find((task) => sameId(task.id, id));
  if (twin) throw new Refusal([duplicateProblem(ledger, twin)]);
  const task = findTask(ledger, id);
  if (task) return task;
  const broken = findUnreadable(ledger, id);
  if (broken) throw new Refusal(broken.problems);
  const hint = didYouMean(
    id,
    ledger.tasks.map((known) => known.id),
  );
  return refuse("unknown-task", `There is no task ${id}.`, `${hint}See them all: team board`);
}

/** One task, at a cost that hardly grows with the ledger: the rest is read only where file names do not settle it. */
export async function readTask(project: Project, id: string): Promise<Task> {
  const folder = ledgerPath(project, TASKS_FOLDER);
  const found: Task[] = [];
  for (const name of listFolder(folder).filter((file) => namesTask(file, id) && isTaskFileName(file))) {
    const cacheFile = statePath(project, "cache", "task", `${name}.json`);
    const read = (): Promise<TaskEntry> => readTaskEntry(folder, name);
    const entry = await cachedByStat(`${folder}/${name}`, cacheFile, read).catch(read);
    if (!isUnreadable(entry) && sameId(entry.id, id)) found.push(completeTask(entry, taskFile(name)));
  }
  return found.length === 1 ? (found[0] as Task) : requireTask(await readLedger(project), id);
}
