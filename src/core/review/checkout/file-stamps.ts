import { lstatSync, readdirSync } from "node:fs";
import { stampOf } from "#system/stat-cache.ts";

/** Relative paths, parents first, each with a number that changes whenever the file does. A folder has its mode. */
export type FileStamps = Map<string, number>;

/** Visits everything under the given paths. Where `visit` says false, a folder is not entered. */
export function walk(root: string, paths: string[], visit: (path: string, stamp: number) => boolean): void {
  const pending = [...paths];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const stats = lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
    if (!stats) continue;
    // pnpm and uv link files from a store, and each new link elsewhere moves their change time.
    const fileStamp = stats.nlink > 1 ? stats.mtimeMs + (stats.size + stats.ino + stats.mode) / 1024 : stampOf(stats);
    if (!visit(path, stats.isDirectory() ? stats.mode : fileStamp) || !stats.isDirectory()) continue;
    for (const name of readdirSync(`${root}/${path}`)) pending.push(`${path}/${name}`);
  }
}

export function stampFiles(root: string, paths: string[]): FileStamps {
  const stamps: FileStamps = new Map();
  walk(root, paths, (path, stamp) => Boolean(stamps.set(path, stamp)));
  return stamps;
}

export interface Drift {
  added: string[];
  /** Changed or gone. */
  damaged: string[];
}

export function driftFrom(stamps: FileStamps, root: string, paths: string[]): Drift {
  const added: string[] = [];
  const intact = new Set<string>();
  walk(root, paths, (path, stamp) => {
    if (!stamps.has(path)) added.push(path);
    else if (stamps.get(path) === stamp) intact.add(path);
    return intact.has(path);
  });
  return { added, damaged: [...stamps.keys()].filter((path) => !intact.has(path)) };
}
