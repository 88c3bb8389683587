import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isLedgerPath } from "#core/project/ledger-paths.ts";
import { ifPresent, isInside } from "#system/files.ts";

/** Where a path really leads, though its last parts may not exist yet. A link to nowhere throws. */
function realTarget(path: string): string {
  return ifPresent(() => lstatSync(path)) ? realpathSync.native(path) : join(realTarget(dirname(path)), basename(path));
}

export function readablePath(worktree: string, typed: string): string {
  const path = realTarget(resolve(worktree, typed));
  if (!isInside(worktree, path)) throw new Error(`${typed} is outside your worktree. Give a path inside it.`);
  if (/(^|\/)\.git(\/|$)/i.test(relative(worktree, path))) throw new Error(`${typed} is git's own.`);
  return path;
}

export function writablePath(worktree: string, typed: string): string {
  const path = readablePath(worktree, typed);
  if (!isLedgerPath(relative(worktree, path).toLowerCase())) return path;
  throw new Error(`${typed} is part of the ledger, and a branch that changes it fails its review.`);
}
