import { lstatSync, type Stats, statSync } from "node:fs";
import { ifPermitted, listFolder } from "#system/files.ts";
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

function cacheFile(project: Project): string {
  return statePath(project, "cache", "tasks.json");
}

export function saveIndex(project: Project, rows: IndexRow[]): void {
  writeCache(cacheFile(project), rows);
}

function rowKey([name, , entry]: IndexRow): string {
  return `${sortKey(entry.id ?? name)} ${name}`;
}

/** Puts a row in its place among rows in id order. */
export function insertRow(rows: IndexRow[], row: IndexRow): void {
  const key = rowKey(row);
  let low = 0;
  for (let high = rows.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (rowKey(rows[middle] as IndexRow) < key) low = middle + 1;
    else high = middle;
  }
  rows.splice(low, 0, row);
}

/** Every task file, in id order. Only files whose stamp has changed are parsed again. */
export async function readIndex(project: Project): Promise<{ rows: IndexRow[]; changed: boolean }> {
  const folder = ledgerPath(project, TASKS_FOLDER);
  const cached = readCache<IndexRow[]>(cacheFile(project)) ?? [];
  const unread = new Set(listFolder(folder));
  const rows: IndexRow[] = [];
  const gone = new Set<string | undefined>();
  for (const row of cached) {
    const stats = unread.has(row[0]) && statOf(`${folder}/${row[0]}`);
    if (stats && stampOf(stats) === row[1] && unread.delete(row[0])) rows.push(row);
    else gone.add(row[2].id);
  }
  let changed = rows.length !== cached.length;
  for (const name of unread) {
    const stats = isTaskFileName(name) && statOf(`${folder}/${name}`);
    if (!stats) continue;
    const settled = isSettled(stats);
    const entry = await readTaskEntry(folder, name);
    // A file may be unreadable for a passing reason, such as too many open files.
    const lasting = !isUnreadable(entry) || !entry.problems.some(({ code }) => code === "system");
    insertRow(rows, [name, settled && lasting ? stampOf(stats) : 0, entry]);
    gone.delete(entry.id);
    changed = true;
  }
  // A brief that was written and deleted by hand may be in no commit, so this is the last trace of its id.
  const retired = [...gone].filter((id) => id !== undefined);
  if (retired.length > 0) ifPermitted(() => rememberIds(project, retired));
  return { rows, changed };
}
