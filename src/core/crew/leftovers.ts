import { existsSync, renameSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ifPresent, makeFolder, readText, remove, writeAtomic } from "#system/files.ts";
import { commitAsTeam, git, gitOptional, resolveCommit, uncommittedPaths, updateRefs } from "#system/git.ts";
import { copyIndex } from "#system/git-objects.ts";
import { timeId } from "#system/ids.ts";
import { declaredSubmodules } from "#system/submodules.ts";
import { type Project, statePath } from "../project/project.ts";
import { type Checkout, checkoutAt, currentBranch } from "../project/repository.ts";

/** For what git cannot store: it goes to the state folder whole. */
export function moveAside(project: Project, path: string): void {
  const target = statePath(project, "saved", timeId(), relative(statePath(project, "worktrees"), path));
  makeFolder(dirname(target));
  renameSync(path, target);
  project.observer.notice(`Moved ${path} to ${target}, since git cannot store it.`);
}

/** Says that this commit is safe elsewhere, so that a HEAD detached there is no leftover. */
export function notePark({ gitDir }: Checkout, commit: string): void {
  writeAtomic(join(gitDir, "team-parked"), commit, { durable: false });
}

export async function hasStrayCommits(checkout: Checkout): Promise<boolean> {
  if (await currentBranch(checkout)) return false;
  const head = await resolveCommit(checkout.root, "HEAD");
  if (!head || head === readText(join(checkout.gitDir, "team-parked"))) return false;
  return (await git(checkout.root, ["for-each-ref", "--count=1", "--contains", head])) === "";
}

/** A commit of the files as they are. What is staged, where that is a third version, is its second parent. */
async function snapshot({ root, gitDir }: Checkout, message: string): Promise<{ commit: string; key: string }> {
  const index = join(gitDir, "team-index");
  const commitOf = (tree: string, parents: string[]): Promise<string> => commitAsTeam(root, tree, parents, message);
  for (const stale of [index, `${index}.lock`]) remove(stale);
  ifPresent(() => copyIndex(join(gitDir, "index"), index));
  const staged = await gitOptional(root, ["write-tree"], { index });
  await git(root, ["add", "--all"], { index, config: { "core.safecrlf": "false" } });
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

/** Saves all that git does not ignore and no ref holds, and gives the ref. Undefined when there is nothing. */
export async function saveLeftovers(project: Project, checkout: Checkout, label: string): Promise<string | undefined> {
  const { root } = checkout;
  for (const { path } of existsSync(join(root, ".gitmodules")) ? await declaredSubmodules(root) : []) {
    const submodule = checkoutAt(join(root, path));
    if (submodule) await saveLeftovers(project, submodule, `${label}-submodule`);
  }
  const paths = await uncommittedPaths(root);
  if (paths.length === 0 && !(await hasStrayCommits(checkout))) return undefined;
  // Only a repository that is no submodule is listed with a slash at its end.
  for (const path of paths) if (path.endsWith("/")) moveAside(project, join(root, path.slice(0, -1)));
  const { commit, key } = await snapshot(checkout, `Leftovers of ${label}`);
  const ref = `refs/team/saved/${label}-${key}`;
  if (await resolveCommit(project.root, ref)) return ref;
  if (checkout.commonDir !== project.commonDir) {
    await updateRefs(checkout.root, [`update ${ref} ${commit}`]);
    const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
    await git(project.root, [...fetch, checkout.root, ref], { config: { "protocol.file.allow": "always" } });
  }
  await updateRefs(project.root, [`update ${ref} ${commit}`]);
  project.observer.notice(`Saved what was left in ${checkout.root}. See it: git show ${ref}`);
  return ref;
}
