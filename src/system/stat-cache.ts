import { readFileSync, type Stats, statSync } from "node:fs";
import { clockTick, writeJson } from "./files.ts";
import { buildId } from "./self.ts";

/** What was worked out from one file, and the stamp that the file had then. */
export type Cached<T> = [stamp: number, value: T];

// The change time moves on every write and rename, and no program can set it back.
export function stampOf(stats: Stats): number {
  return stats.ctimeMs + (stats.size + stats.ino) / 1024;
}

/** Zero where there is no such file. */
export function stampAt(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? stampOf(stats) : 0;
}

/** A file changed within the clock's last tick could change again and keep its stamp. */
export function isSettled(stats: Stats): boolean {
  return Date.now() - stats.ctimeMs > clockTick(stats);
}

/** A cache that is missing, damaged or from another build is simply empty. */
export function readCache<T>(cacheFile: string): T | undefined {
  try {
    const [build, content] = JSON.parse(readFileSync(cacheFile).toString()) as [string, T];
    return build === buildId ? content : undefined;
  } catch {
    return undefined;
  }
}

export function writeCache(cacheFile: string, content: unknown): void {
  try {
    writeJson(cacheFile, [buildId, content], { durable: false });
  } catch {
    // Reads go on working on a full or read-only disk.
  }
}

/** Works a value out from a file once, and again only after the file changes. */
export async function cachedByStat<T>(file: string, cacheFile: string, compute: () => Promise<T>): Promise<T> {
  const stats = statSync(file);
  const cached = readCache<Cached<T>>(cacheFile);
  if (cached?.[0] === stampOf(stats)) return cached[1];
  const settled = isSettled(stats);
  const value = await compute();
  if (settled) writeCache(cacheFile, [stampOf(stats), value]);
  return value;
}
