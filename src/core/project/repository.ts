import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ifPresent, listFolder, readText } from "#system/files.ts";
import { refuse } from "#system/problems.ts";

// Reads the files that gitrepository-layout(5) describes, since starting git would cost every command a third more.

export interface Checkout {
  root: string;
  gitDir: string;
  /** The part of git's folder that all worktrees of a clone share. */
  commonDir: string;
}

function followPointer(from: string, pointer: string): string | undefined {
  return ifPresent(() => realpathSync.native(resolve(from, pointer.replace(/^gitdir: /, "").replace(/\r?\n$/, ""))));
}

export function checkoutAt(root: string): Checkout | undefined {
  const marker = join(root, ".git");
  const stats = ifPresent(() => statSync(marker));
  if (!stats) return undefined;
  const gitDir = followPointer(root, stats.isFile() ? (readText(marker) ?? "") : ".git");
  if (!gitDir) return undefined;
  const commonDir = followPointer(gitDir, readText(join(gitDir, "commondir")) ?? ".");
  return commonDir ? { root, gitDir, commonDir } : undefined;
}

function isSubmoduleOf(outer: Checkout, inner: Checkout): boolean {
  const listed = (readText(join(outer.root, ".gitmodules")) ?? "").matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm);
  return [...listed].some(([, path = ""]) => resolve(outer.root, path) === inner.root);
}

/** The checkout around a folder, then those that hold it as a submodule. A repository that merely lies in another is its own. */
export function enclosingCheckouts(folder: string): [Checkout, ...Checkout[]] {
  const found: Checkout[] = [];
  for (let root = realpathSync.native(folder); ; root = dirname(root)) {
    const checkout = checkoutAt(root);
    const inner = found.at(-1);
    if (checkout && inner && !isSubmoduleOf(checkout, inner)) break;
    if (checkout) found.push(checkout);
    if (root === dirname(root)) break;
  }
  const [innermost, ...outer] = found;
  if (!innermost) {
    refuse("no-repository", `${folder} is not in a git repository.`, "Go to your project, or start one: git init");
  }
  return [innermost, ...outer];
}

/** Each linked worktree's folder in git's common directory, with the checkout that it points to. */
export function linkedWorktrees(commonDir: string): { gitDir: string; root: string }[] {
  return listFolder(join(commonDir, "worktrees")).flatMap((name) => {
    const gitDir = join(commonDir, "worktrees", name);
    const pointer = readText(join(gitDir, "gitdir"));
    return pointer ? [{ gitDir, root: dirname(resolve(gitDir, pointer.trimEnd())) }] : [];
  });
}

/** Every checkout of the clone, the likeliest home of the ledger first. Lazy, as the first is usually the one. */
export function* checkoutsOf({ root, commonDir }: Checkout, remembered: string | undefined): Generator<Checkout> {
  const seen = new Set<string>();
  const sources = [
    (): (string | undefined)[] => [remembered, basename(commonDir) === ".git" ? dirname(commonDir) : undefined, root],
    (): string[] => linkedWorktrees(commonDir).map((worktree) => worktree.root),
  ];
  for (const source of sources) {
    for (const candidate of source()) {
      if (!candidate || seen.has(candidate)) continue;
      seen.add(candidate);
      const checkout = checkoutAt(candidate);
      if (checkout?.commonDir === commonDir) yield checkout;
    }
  }
}

/** Undefined on a detached HEAD. */
export async function currentBranch({ root, gitDir }: Pick<Checkout, "root" | "gitDir">): Promise<string | undefined> {
  const branch = /^ref: refs\/heads\/(.+)/.exec(readText(join(gitDir, "HEAD")) ?? "")?.[1];
  if (branch !== ".invalid") return branch;
  // That name is the placeholder of a repository whose refs are in a reftable.
  const { gitOptional } = await import("#system/git.ts");
  return (await gitOptional(root, ["branch", "--show-current"])) || undefined;
}
