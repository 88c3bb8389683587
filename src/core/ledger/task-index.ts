import { lstatSync, type Stats, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { listFolder } from "#system/files.ts";
import { isSettled, readCache, stampOf, writeCache } from "#system/stat-cache.ts";
import { TASKS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "../project/project.ts";
import { rememberIds } from "./id-log.ts";
import { isTaskFileName, isUnreadable, readTaskEntry, type TaskEntry } from "./task-entry.ts";
import { sortKey } from "./task-id.ts";

/** A file of the tasks folder, its stamp when it was read, and what it held. A stamp of 0 is never trusted. */
export type IndexRow = [name: string, stamp: number, entry: TaskEntry];

const QUIET = { throwIfNoEntry: false } as const;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, QUIET) ?? lstatSync(path, QUIET);
  } catch {
    return lstatSync(path, QUIET);
  }
}

function rowKey([name, , entry]: IndexRow): string {
  return `${sortKey(entry.id ?? name)} ${name}`;
}

/** Up to this many changed rows are cached in a small file of their own, which spares a rewrite of all the others. */
const MOST_RECENT = 50;

/** Every task file, in id order. Only files whose stamp has changed are parsed again. */
export class TaskIndex {
  readonly rows: IndexRow[] = [];
  readonly #project: Project;
  #recent = new Map<string, IndexRow>();
  #unsaved: "none" | "recent" | "all" = "none";

  private constructor(project: Project) {
    this.#project = project;
  }

  static async read(project: Project): Promise<TaskIndex> {
    const index = new TaskIndex(project);
    const folder = ledgerPath(project, TASKS_FOLDER);
    // The folder is listed on another thread while the cache is parsed on this one.
    const listing = readdir(folder).catch(() => listFolder(folder));
    const cached = readCache<IndexRow[]>(index.#file("all")) ?? [];
    const unread = new Set(await listing);
    const stale = new Set<string | undefined>();
    const holds = (row: IndexRow): boolean => {
      const stats = unread.has(row[0]) && statOf(`${folder}/${row[0]}`);
      if (stats && stampOf(stats) === row[1]) return unread.delete(row[0]);
      stale.add(row[2].id);
      return false;
    };
    for (const row of cached) if (holds(row)) index.rows.push(row);
    for (const row of readCache<IndexRow[]>(index.#file("recent")) ?? []) if (holds(row)) index.#insert(row);
    for (const name of unread) {
      const stats = isTaskFileName(name) && statOf(`${folder}/${name}`);
      if (!stats) continue;
      const settled = isSettled(stats);
      const entry = await readTaskEntry(folder, name);
      // A file may be unreadable for a passing reason, such as too many open files.
      const lasting = !isUnreadable(entry) || !entry.problems.some(({ code }) => code === "system");
      index.#insert([name, settled && lasting ? stampOf(stats) : 0, entry]);
      index.#unsaved = "recent";
    }
    for (const [, , entry] of index.#recent.values()) stale.delete(entry.id);
    index.#retire([...stale].filter((id) => id !== undefined));
    return index;
  }

  /** Adds or replaces the row of a file, and gives its place. */
  put(row: IndexRow): number {
    const old = this.rows.findIndex((known) => known[0] === row[0]);
    if (old >= 0) this.rows.splice(old, 1);
    if (this.#unsaved === "none") this.#unsaved = "recent";
    return this.#insert(row);
  }

  save(): void {
    if (this.#unsaved === "all" || this.#recent.size > MOST_RECENT) {
      writeCache(this.#file("all"), this.rows);
      this.#recent.clear();
    } else if (this.#unsaved === "none") return;
    writeCache(this.#file("recent"), [...this.#recent.values()]);
    this.#unsaved = "none";
  }

  #file(part: "all" | "recent"): string {
    return statePath(this.#project, "cache", `tasks-${part}.json`);
  }

  #insert(row: IndexRow): number {
    const key = rowKey(row);
    let low = 0;
    for (let high = this.rows.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (rowKey(this.rows[middle] as IndexRow) < key) low = middle + 1;
      else high = middle;
    }
    this.rows.splice(low, 0, row);
    this.#recent.set(row[0], row);
    return low;
  }

  /** A brief that was written and deleted by hand may be in no commit, so this is the last trace of its id. */
  #retire(ids: string[]): void {
    if (ids.length === 0) return;
    try {
      rememberIds(this.#project, ids);
      this.#unsaved = "all";
    } catch {
      // Reads go on working on a full or read-only disk.
    }
  }
}
