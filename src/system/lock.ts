import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifPresent, listFolder, makeFolder, remove, removeFile } from "./files.ts";
import { nonce } from "./ids.ts";
import { errorCode, refuse } from "./problems.ts";
import { holderName, holderOf, isAlive, type ProcessId } from "./processes.ts";

// A lock is a folder with one file in it, named after its holder. A rename onto a folder succeeds only while that is
// empty, and a dead holder's file is removed by its own name, so kill -9 frees a lock at once and without a race.

export type Release = () => void;

export interface LockOptions {
  timeoutMs?: number;
  /** Called once, if the lock is not free at the first try. */
  onWait?: () => void;
  /** Called before the lock of a holder that was killed is freed. */
  onAbandoned?: () => void;
}

export function lockHolder(lock: string): ProcessId | undefined {
  return listFolder(lock).map(holderOf).find(isAlive);
}

/** A claim is the folder that is about to become a lock. */
function removeStaleClaims(folder: string): void {
  for (const name of ifPresent(() => readdirSync(folder)) ?? []) {
    if (/^\.\d+-\w+-\w{8}$/.test(name) && !isAlive(holderOf(name.slice(1)))) remove(join(folder, name));
  }
}

export function tryLock(lock: string, onAbandoned?: () => void): Release | undefined {
  for (const name of listFolder(lock)) {
    if (isAlive(holderOf(name))) return undefined;
    onAbandoned?.();
    remove(join(lock, name));
  }
  removeStaleClaims(dirname(lock));
  const name = holderName(nonce());
  const claim = join(dirname(lock), `.${name}`);
  makeFolder(claim);
  try {
    writeFileSync(join(claim, name), "");
    renameSync(claim, lock);
    return () => removeFile(join(lock, name));
  } catch (error) {
    remove(claim);
    if (["ENOTEMPTY", "EEXIST"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** Waits for whichever of the locks is free first, and runs the work while holding it. Not re-entrant. */
export async function withAnyLock<T>(
  locks: string[],
  work: (index: number) => T | Promise<T>,
  { timeoutMs = 120_000, onWait, onAbandoned }: LockOptions = {},
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (let attempt = 0; ; attempt++) {
    for (const [index, lock] of locks.entries()) {
      const release = tryLock(lock, onAbandoned);
      if (!release) continue;
      try {
        return await work(index);
      } finally {
        release();
      }
    }
    if (attempt === 0) onWait?.();
    if (Date.now() > deadline) {
      const pids = locks.map((lock) => lockHolder(lock)?.pid).join(", ");
      refuse("busy", `Process ${pids} has held ${locks.join(", ")} for too long.`, "Let it finish, or end it.");
    }
    await new Promise((resolve) => setTimeout(resolve, Math.min(5 + attempt, 100) * (0.5 + Math.random())));
  }
}

export function withLock<T>(lock: string, work: () => T | Promise<T>, options?: LockOptions): Promise<T> {
  return withAnyLock([lock], work, options);
}
