import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { remove, writeAtomic } from "#system/files.ts";
import { git } from "#system/git.ts";
import { processesIn, readProc } from "#system/processes.ts";
import type { Project } from "../project/project.ts";
import { type Checkout, checkoutAt, linkedWorktrees } from "../project/repository.ts";

export function pointWorktreeAt(root: string, gitDir: string): void {
  writeAtomic(join(root, ".git"), `gitdir: ${gitDir}\n`);
}

/** Git's own folder for a worktree, which is still there after the worktree was deleted. */
export function registeredGitDir(project: Project, root: string): string | undefined {
  return linkedWorktrees(project.commonDir).find((worktree) => worktree.root === root)?.gitDir;
}

/** A seat's worktree, with its `.git` file put right, as an interrupted setup needs. Undefined if it is past mending. */
export function mendedWorktree(project: Project, root: string): Checkout | undefined {
  const gitDir = registeredGitDir(project, root);
  if (!gitDir || !existsSync(root)) return undefined;
  if (lstatSync(join(root, ".git"), { throwIfNoEntry: false })?.isFile() === false) return undefined;
  if (checkoutAt(root)?.gitDir !== gitDir) pointWorktreeAt(root, gitDir);
  return checkoutAt(root);
}

/** A power cut can leave the index empty, and then no git command works there. The files themselves are whole. */
export async function mendIndex(checkout: Checkout): Promise<void> {
  const index = join(checkout.gitDir, "index");
  if (lstatSync(index, { throwIfNoEntry: false })?.size !== 0) return;
  await clearDeadLocks(checkout);
  await git(checkout.root, ["read-tree", "HEAD"]);
}

function isGitAtWork(root: string): boolean {
  return processesIn(root).some(({ pid }) => readProc(pid, "comm") === "git\n");
}

/** An agent that is killed in the middle of a commit leaves locks. They go once they are old and no git runs there. */
export async function clearDeadLocks({ root, gitDir, commonDir }: Checkout, branch?: string): Promise<void> {
  const locks = [join(gitDir, "index.lock"), join(gitDir, "HEAD.lock")];
  if (branch) locks.push(join(commonDir, "refs/heads", `${branch}.lock`));
  const held = (): string[] => locks.filter((lock) => existsSync(lock));
  for (let tries = 0; tries < 20 && held().length > 0; tries++) await delay(50);
  if (held().length > 0 && !isGitAtWork(root)) for (const lock of held()) remove(lock);
}
