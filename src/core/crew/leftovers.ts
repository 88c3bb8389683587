import { chmodSync, existsSync, lstatSync, renameSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { ifPresent, makeFolder, readText, remove, writeAtomic } from "#system/files.ts";
import {
  commitAsTeam,
  git,
  gitFailure,
  gitList,
  gitOptional,
  resolveCommit,
  tryGit,
  uncommittedPaths,
  updateRefs,
} from "#system/git.ts";
import { copyIndex } from "#system/git-objects.ts";
import { timeId } from "#system/ids.ts";
import { declaredSubmodules } from "#system/submodules.ts";
import { baseRef, type Project, statePath } from "../project/project.ts";
import { type Checkout, checkoutAt, currentBranch } from "../project/repository.ts";
import { clearDeadLocks, mendIndex } from "./worktree-repair.ts";

/** A saved file stays in the owner's repository for good, so a dump or a model's weights must not become one. */
const LARGEST_SAVED = 50 * 1024 * 1024;

/** Where a rebase or merge with --autostash holds the uncommitted edits until it is finished. */
const AUTOSTASHES = ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"];

/** For what git cannot store: it goes to the state folder whole. */
export function moveAside(project: Project, path: string): void {
  const target = statePath(project, "saved", timeId(), relative(statePath(project, "worktrees"), path));
  makeFolder(dirname(target));
  renameSync(path, target);
  project.observer.notice(`Moved ${path} to ${target}, since it cannot be saved in git.`);
}

/** Says that this commit is safe elsewhere, so that a HEAD detached there is no leftover. */
export function notePark({ gitDir }: Checkout, commit: string): void {
  writeAtomic(join(gitDir, "team-parked"), commit, { durable: false });
}

/** A branch that a worker made for itself does not count as holding them: nobody else knows of it. */
export async function hasStrayCommits(project: Project, checkout: Checkout): Promise<boolean> {
  const isSubmodule = checkout.commonDir !== project.commonDir;
  if (!isSubmodule && (await currentBranch(checkout))?.startsWith("task/")) return false;
  const head = await resolveCommit(checkout.root, "HEAD");
  if (!head || head === readText(join(checkout.gitDir, "team-parked"))) return false;
  const known = [
    "refs/remotes",
    "refs/tags",
    ...(isSubmodule ? [] : [baseRef(project), "refs/heads/task", "refs/team"]),
  ];
  return (await git(checkout.root, ["for-each-ref", "--count=1", "--contains", head, ...known])) === "";
}

/** A commit of the files as they are. What is staged, where that is a third version, is its second parent. */
async function snapshot(
  project: Project,
  { root, gitDir }: Checkout,
  message: string,
): Promise<{ commit: string; key: string }> {
  const index = join(gitDir, "team-index");
  const commitOf = (tree: string, parents: string[]): Promise<string> => commitAsTeam(root, tree, parents, message);
  for (const stale of [index, `${index}.lock`]) remove(stale);
  ifPresent(() => copyIndex(join(gitDir, "index"), index));
  const staged = await gitOptional(root, ["write-tree"], { index });
  const add = ["add", "--all", "--sparse", "--ignore-errors"];
  const added = await tryGit(root, add, { index, config: { "core.safecrlf": "false" } });
  if (added.exitCode === 1) {
    // These cannot be read, or have names that git does not allow.
    const refused = await gitList(root, ["ls-files", "-z", "--others", "--modified", "--exclude-standard"], { index });
    for (const path of refused) moveAside(project, resolve(root, path));
  } else if (added.exitCode !== 0) throw gitFailure(add, added);
  const tree = await git(root, ["write-tree"], { index });
  remove(index);
  const head = await resolveCommit(root, "HEAD");
  const parents = head ? [head] : [];
  const headTree = head && (await git(root, ["rev-parse", `${head}^{tree}`]));
  const third = staged && staged !== tree && staged !== headTree ? staged : undefined;
  if (third) parents.push(await commitOf(third, parents));
  // The same leftovers get the same name, however often they are saved.
  const key = [head, tree, third].flatMap((id) => id?.slice(0, 8) ?? []).join("-");
  return { commit: await commitOf(tree, parents), key };
}

/** An edit to a file marked assume-unchanged or skip-worktree is one that git neither shows nor saves. Says if there was a mark. */
async function revealEdits(checkout: Checkout): Promise<boolean> {
  const { root } = checkout;
  const marked = (await gitList(root, ["ls-files", "-v", "-z"])).filter((entry) => /^[a-zS]/.test(entry));
  // A sparse checkout marks the files that it leaves out.
  const paths = marked.map((entry) => entry.slice(2)).filter((path) => existsSync(join(root, path)));
  if (paths.length === 0) return false;
  await clearDeadLocks(checkout);
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) {
    await git(root, ["update-index", flag, "-z", "--stdin"], { input: `${paths.join("\0")}\0` });
  }
  return true;
}

/** Takes out the new files that no commit should hold, and leaves the rest such that they can be deleted. */
async function siftNewFiles(project: Project, root: string): Promise<void> {
  const paths = await gitList(root, ["ls-files", "-z", "--others", "--exclude-standard"]);
  const folders = new Set(paths.map(dirname));
  for (const folder of folders) {
    folders.add(dirname(folder));
    // Go's module cache, for one, is read-only.
    const mode = lstatSync(join(root, folder), { throwIfNoEntry: false })?.mode;
    if (mode && !(mode & 0o200)) chmodSync(join(root, folder), mode | 0o200);
  }
  for (const path of paths) {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    // Only a repository of its own is listed as a folder.
    if (stats && (stats.isDirectory() || stats.size > LARGEST_SAVED)) moveAside(project, resolve(root, path));
  }
}

async function keep(project: Project, checkout: Checkout, name: string, commit: string): Promise<string> {
  const ref = `refs/team/saved/${name}`;
  if (await resolveCommit(project.root, ref)) return ref;
  if (checkout.commonDir !== project.commonDir) {
    await updateRefs(checkout.root, [`update ${ref} ${commit}`]);
    const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
    await git(project.root, [...fetch, checkout.root, ref], { config: { "protocol.file.allow": "always" } });
  }
  await updateRefs(project.root, [`update ${ref} ${commit}`]);
  project.observer.notice(`Saved what was left in ${checkout.root}. To get it back: team restore ${ref}`);
  return ref;
}

/** Saves all that git does not ignore and no ref holds, and gives the ref. Undefined when there is nothing. */
export async function saveLeftovers(project: Project, checkout: Checkout, label: string): Promise<string | undefined> {
  const { root, gitDir } = checkout;
  await mendIndex(checkout);
  for (const { path } of existsSync(join(root, ".gitmodules")) ? await declaredSubmodules(root) : []) {
    const submodule = checkoutAt(join(root, path));
    if (submodule) await saveLeftovers(project, submodule, `${label}-submodule`);
  }
  const stash = AUTOSTASHES.map((name) => readText(join(gitDir, name))?.trim()).find(Boolean);
  const stashed = stash && (await keep(project, checkout, `${label}-autostash-${stash.slice(0, 8)}`, stash));
  const isClean = async (): Promise<boolean> => (await uncommittedPaths(root)).length === 0;
  const [isStray, wasMarked, looksClean] = await Promise.all([
    hasStrayCommits(project, checkout),
    revealEdits(checkout),
    isClean(),
  ]);
  if (!isStray && !wasMarked && looksClean) return stashed;
  await siftNewFiles(project, root);
  if (!isStray && (await isClean())) return stashed;
  const { commit, key } = await snapshot(project, checkout, `Leftovers of ${label}`);
  return keep(project, checkout, `${label}-${key}`, commit);
}

/** Drops git's folder for a worktree that is gone. Its HEAD may be all that holds some commits. */
export async function forgetWorktree(project: Project, gitDir: string, label: string): Promise<void> {
  const remains = { root: gitDir, gitDir, commonDir: project.commonDir };
  const head = (await hasStrayCommits(project, remains)) && (await resolveCommit(gitDir, "HEAD"));
  if (head) await keep(project, remains, `${label}-${head.slice(0, 8)}`, head);
  remove(gitDir);
}
