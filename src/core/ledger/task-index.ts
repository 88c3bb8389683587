import { lstatSync, type Stats, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { listFolder } from "#system/files.ts";
import { isSettled, stampOf } from "#system/stat-cache.ts";
import { TASKS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "../project/project.ts";
import { rememberIds } from "./id-log.ts";
import { completeTask } from "./task.ts";
import { isTaskFileName, isUnreadable, readTaskEntry, taskFile } from "./task-entry.ts";
import { sortKey } from "./task-id.ts";
import { loadRows, storeRows, type TaskRow } from "./task-rows.ts";

const QUIET = { throwIfNoEntry: false } as const;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, QUIET) ?? lstatSync(path, QUIET);
  } catch {
    return lstatSync(path, QUIET);
  }
}

function rowKey({ name, entry }: TaskRow): string {
  return `${sortKey(entry.id ?? name)} ${name}`;
}

/** Up to this many changed rows are cached in a small file of their own, which spares a rewrite of all the others. */
const MOST_RECENT = 50;

/** By folder. A process that reads again checks these rows, and is spared loading the cache. */
const lastRead = new Map<string, TaskIndex>();

/** Every task file, in id order. Only files whose stamp has changed are parsed again. */
export class TaskIndex {
  rows: TaskRow[] = [];
  readonly #project: Project;
  #recent = new Map<string, TaskRow>();
  #unsaved: "none" | "recent" | "all" = "none";

  private constructor(project: Project) {
    this.#project = project;
  }

  static async read(project: Project): Promise<TaskIndex> {
    const index = new TaskIndex(project);
    const folder = ledgerPath(project, TASKS_FOLDER);
    // The folder is listed on another thread while the cache is parsed on this one.
    const listing = readdir(folder).catch(() => listFolder(folder));
    const earlier = lastRead.get(folder);
    const cached = earlier?.rows ?? loadRows(index.#file("all"));
    const unread = new Set(await listing);
    const stale = new Set<TaskRow>();
    const holds = (row: TaskRow): boolean => {
      const stats = unread.has(row.name) && statOf(`${folder}/${row.name}`);
      if (stats && stampOf(stats) === row.stamp) return unread.delete(row.name);
      stale.add(row);
      return false;
    };
    index.rows = cached.filter(holds);
    if (earlier) index.#recent = new Map([...earlier.#recent].filter(([, row]) => !stale.has(row)));
    for (const row of loadRows(index.#file("recent"))) if (holds(row)) index.#insert(row);
    for (const name of unread) {
      const stats = isTaskFileName(name) && statOf(`${folder}/${name}`);
      if (!stats) continue;
      const settled = isSettled(stats);
      const found = await readTaskEntry(folder, name);
      const entry = isUnreadable(found) ? found : completeTask(found, taskFile(name));
      // A file may be unreadable for a passing reason, such as too many open files.
      const lasting = !isUnreadable(entry) || !entry.problems.some(({ code }) => code === "system");
      index.#insert({ name, stamp: settled && lasting ? stampOf(stats) : 0, entry });
      index.#unsaved = "recent";
    }
    index.#retire(stale);
    lastRead.set(folder, index);
    return index;
  }

  /** Adds or replaces the row of a file, and gives its place. */
  put(row: TaskRow): number {
    const old = this.rows.findIndex((known) => known.name === row.name);
    if (old >= 0) this.rows.splice(old, 1);
    if (this.#unsaved === "none") this.#unsaved = "recent";
    return this.#insert(row);
  }

  save(): void {
    if (this.#unsaved === "all" || this.#recent.size > MOST_RECENT) {
      storeRows(this.#file("all"), this.rows);
      this.#recent.clear();
    } else if (this.#unsaved === "none") return;
    storeRows(this.#file("recent"), [...this.#recent.values()]);
    this.#unsaved = "none";
  }

  #file(part: "all" | "recent"): string {
    return statePath(this.#project, "cache", `tasks-${part}.json`);
  }

  #insert(row: TaskRow): number {
    const key = rowKey(row);
    let low = 0;
    for (let high = this.rows.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (rowKey(this.rows[middle] as TaskRow) < key) low = middle + 1;
      else high = middle;
    }
    this.rows.splice(low, 0, row);
    this.#recent.set(row.name, row);
    return low;
  }

  /** A brief that was written and deleted by hand may be in no commit, so this is the last trace of its id. */
  #retire(stale: Set<TaskRow>): void {
    const gone = new Set([...stale].flatMap(({ entry }) => entry.id ?? []));
    // Most were only edited, and so are among the recent rows.
    for (const rows of [this.#recent.values(), this.rows]) {
      for (const { entry } of rows) gone.delete(entry.id ?? "");
      if (gone.size === 0) return;
    }
    try {
      rememberIds(this.#project, [...gone]);
      this.#unsaved = "all";
    } catch {
      // Reads go on working on a full or read-only disk.
    }
  }
}
