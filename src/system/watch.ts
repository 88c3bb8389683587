import { type FSWatcher, watch } from "node:fs";
import { errorCode, type Problem } from "./problems.ts";
import { timerMs } from "./time.ts";

export interface WatchOptions {
  /** Asked again after each change, since folders come and go. They are watched without their subfolders. */
  folders?: () => string[];
  /** The slow poll behind the watches, which can run out. */
  pollMs?: number;
  /** Called each time that a folder is left to the poll for that reason. */
  onShortage?: (problem: Problem) => void;
}

const LIMITS: Record<string, string> = { ENOSPC: "max_user_watches=524288", EMFILE: "max_user_instances=1024" };

function shortageIn(error: unknown): Problem | undefined {
  const limit = LIMITS[errorCode(error) ?? ""];
  if (!limit) return undefined;
  const message = "The system has run out of file watches, so team polls, and sees changes some seconds late.";
  const fix = process.platform === "linux" ? `sudo sysctl fs.inotify.${limit}` : "ulimit -n 4096";
  return { code: "no-watches", message, fix: `Close a program that watches many folders, or allow more: ${fix}` };
}

/** Set while no further folder can be watched. */
export function watchShortage(folder: string): Problem | undefined {
  let found: Problem | undefined;
  watchFolders({ folders: () => [folder], onShortage: (problem) => (found = problem) }, () => {})();
  return found;
}

/** Calls back after a change in any of the folders, and at every poll. Returns the function that stops it. */
export function watchFolders(
  { folders = () => [], pollMs = 1000, onShortage }: WatchOptions,
  onChange: () => void,
): () => void {
  const watchers = new Map<string, FSWatcher>();
  let pending: NodeJS.Immediate | undefined;

  const drop = (folder: string): void => {
    watchers.get(folder)?.close();
    watchers.delete(folder);
  };
  const changed = (): void => {
    pending ??= setImmediate(() => {
      pending = undefined;
      attach();
      onChange();
    });
  };
  const attach = (): void => {
    const wanted = new Set(folders());
    for (const folder of watchers.keys()) if (!wanted.has(folder)) drop(folder);
    for (const folder of wanted) {
      if (watchers.has(folder)) continue;
      try {
        const watcher = watch(folder, (_event, name) => {
          // An event under the folder's own name means that it was removed, which ends the watch.
          if (folder.endsWith(`/${name}`)) drop(folder);
          if (!name?.startsWith(".")) changed();
        });
        watchers.set(
          folder,
          watcher.on("error", () => drop(folder)),
        );
      } catch (error) {
        // The folder is not there yet, or the watches ran out: the poll covers both.
        const shortage = shortageIn(error);
        if (shortage) onShortage?.(shortage);
      }
    }
  };

  attach();
  const poll = setInterval(changed, pollMs);
  return () => {
    clearInterval(poll);
    clearImmediate(pending);
    for (const folder of watchers.keys()) drop(folder);
  };
}

export interface WaitOptions extends WatchOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Checks after each change until the check gives a value. Gives undefined at the timeout, or when aborted. */
export async function waitFor<T>(
  check: () => T | undefined | Promise<T | undefined>,
  options: WaitOptions,
): Promise<T | undefined> {
  let stale = false;
  let expired = false;
  let wake = (): void => {};
  const poke = (): void => {
    stale = true;
    wake();
  };
  const expire = (): void => {
    expired = true;
    poke();
  };
  const stop = watchFolders(options, poke);
  const timer = setTimeout(expire, timerMs(options.timeoutMs ?? Number.POSITIVE_INFINITY));
  options.signal?.addEventListener("abort", poke);
  try {
    while (!options.signal?.aborted) {
      stale = false;
      const last = expired;
      const value = await check();
      if (value !== undefined || last) return value;
      if (!stale) await new Promise<void>((resolve) => (wake = resolve));
    }
    return undefined;
  } finally {
    stop();
    clearTimeout(timer);
    options.signal?.removeEventListener("abort", poke);
  }
}
