import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Ledger } from "#core/ledger/ledger.ts";
import type { Project } from "#core/project/project.ts";
import { listFolder, remove } from "#system/files.ts";

export type Kind = "log" | "evidence" | "checkout" | "worktree" | "launch" | "mail" | "scratch" | "branch";

/** Something that looks spare: with the way to remove it, or with the reason why it has to stay. */
export type Spare = { kind: Kind /** A path, or a branch. */; name: string } & (
  | { remove(): unknown }
  | { kept: string }
);

export interface Sweep {
  project: Project;
  ledger: Ledger;
  /** What was last changed before this instant is old. */
  cutoff: number;
}

export function pathsIn(folder: string): string[] {
  return listFolder(folder)
    .sort()
    .map((name) => join(folder, name));
}

export function isOlder(path: string, cutoff: number): boolean {
  return (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) <= cutoff;
}

export function spareFiles(kind: Kind, paths: string[]): Spare[] {
  return paths.map((path) => ({ kind, name: path, remove: () => remove(path) }));
}
