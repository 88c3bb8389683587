import { readCache, writeCache } from "#system/stat-cache.ts";
import { completeTask, type Task, type WrittenFields } from "./task.ts";
import { isUnreadable, taskFile, type Unreadable } from "./task-entry.ts";

/** A file of the tasks folder, its stamp when it was read, and what it held. A stamp of 0 is never trusted. */
export interface TaskRow {
  name: string;
  stamp: number;
  entry: Task | Unreadable;
}

// Many tasks agree in status, labels, scope and the like. Storing each such kind once halves the time to load a large ledger.
type Kind = WrittenFields | Unreadable;
type Own = [id: string, title: string, deps: string[] | 0, branch: string | null, finished: string | null];
type Packed = [name: string, stamp: number, kind: number, ...Own];

const NO_TASK: Own = ["", "", 0, null, null];
const BLANK = { id: "", title: "", deps: [], branch: null, finished: undefined, file: undefined };

function ownOf({ id, title, deps, branch, finished }: Task): Own {
  return [id, title, deps.length > 0 ? deps : 0, branch, finished ?? null];
}

export function storeRows(cacheFile: string, rows: TaskRow[]): void {
  const kinds = new Map<string, number>();
  const packed = rows.map(({ name, stamp, entry }): Packed => {
    const kind = JSON.stringify(isUnreadable(entry) ? entry : { ...entry, ...BLANK });
    if (!kinds.has(kind)) kinds.set(kind, kinds.size);
    return [name, stamp, kinds.get(kind) as number, ...(isUnreadable(entry) ? NO_TASK : ownOf(entry))];
  });
  writeCache(cacheFile, [[...kinds.keys()].map((kind) => JSON.parse(kind)), packed]);
}

export function loadRows(cacheFile: string): TaskRow[] {
  const [stored = [], packed = []] = readCache<[Kind[], Packed[]]>(cacheFile) ?? [];
  const kinds = stored.map((kind) => (isUnreadable(kind) ? kind : completeTask(kind, "")));
  // Taking a row apart by a pattern runs an iterator, which shows with ten thousand of them.
  return packed.map((row) => {
    const entry = { ...(kinds[row[2]] as Task | Unreadable) };
    if (!isUnreadable(entry)) {
      entry.id = row[3];
      entry.title = row[4];
      entry.deps = row[5] || entry.deps;
      entry.branch = row[6];
      entry.finished = row[7] ?? undefined;
      entry.file = taskFile(row[0]);
    }
    return { name: row[0], stamp: row[1], entry };
  });
}
