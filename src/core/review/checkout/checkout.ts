import { copyFileSync, existsSync, lstatSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, makeFolder, remove } from "#system/files.ts";
import { gitList } from "#system/git.ts";
import { writePrivateGitDir } from "#system/private-git.ts";
import type { Project } from "../../project/project.ts";

/** A folder in which candidates are tested, one after another. */
export interface ReviewCheckout {
  project: Project;
  folder: string;
  /** Where our own index of it is kept, out of a candidate's reach. */
  books: string;
}

/** Tells a folder that we made from one of the user's. */
export const OUR_MARK = ".git/.team-checkout";

/** Whatever the owner's config says, git must look at every file, and write it as the commit has it. */
const STRICT_CONFIG = {
  "core.autocrlf": "false",
  "core.bare": "false",
  "core.checkStat": "default",
  "core.fileMode": "true",
  "core.fsmonitor": "false",
  "core.ignoreStat": "false",
  "core.sparseCheckout": "false",
  "core.splitIndex": "false",
  "core.trustctime": "true",
  "core.untrackedCache": "false",
  "submodule.recurse": "false",
};

/** Runs git on the checkout's files with the owner's objects and filters, and our own index. */
export function checkoutGit(
  { project, folder, books }: ReviewCheckout,
  args: string[],
  input?: string,
): Promise<string[]> {
  const location = [`--git-dir=${project.commonDir}`, `--work-tree=${folder}`];
  return gitList(folder, [...location, ...args], { index: join(books, "index"), config: STRICT_CONFIG, input });
}

/** Git leaves an unchanged file alone even when its line ends or its filter have changed, until it forgets them all. */
export async function forgetStaleFiles(checkout: ReviewCheckout, commit: string, always: boolean): Promise<void> {
  const index = join(checkout.books, "index");
  if (!existsSync(index)) return;
  const args = ["diff-index", "--cached", "--name-only", "-z", commit, "--", ":(glob)**/.gitattributes"];
  const attributes = await checkoutGit(checkout, args);
  if (attributes.length === 0 && !always) return;
  for (const file of [index, ...attributes.map((path) => join(checkout.folder, path))]) remove(file);
}

/** Makes every tracked file match the commit, rewriting only those that do not. */
export async function resetTrackedFiles(checkout: ReviewCheckout, commit: string): Promise<void> {
  for (const folder of [checkout.folder, checkout.books]) makeFolder(folder);
  remove(join(checkout.books, "index.lock"));
  await checkoutGit(checkout, ["read-tree", "--reset", "-u", commit]);
}

/** Gives gates a repository of their own at the commit, so that nothing they do to it lasts or reaches the owner's. */
export async function resetGitDir({ project, folder, books }: ReviewCheckout, commit: string): Promise<void> {
  const gitDir = join(folder, ".git");
  if (!ifPresent(() => lstatSync(gitDir))?.isDirectory()) remove(gitDir);
  makeFolder(gitDir);
  writeFileSync(join(folder, OUR_MARK), "");
  await writePrivateGitDir(gitDir, project.commonDir, commit);
  const { atime, mtime } = statSync(join(books, "index"));
  copyFileSync(join(books, "index"), join(gitDir, "index"));
  utimesSync(join(gitDir, "index"), atime, mtime);
}

/** The topmost paths that git does not track, ignored or not. */
export async function untrackedPaths(checkout: ReviewCheckout): Promise<string[]> {
  const paths = await checkoutGit(checkout, ["ls-files", "-z", "--others", "--directory"]);
  return paths.map((path) => path.replace(/\/$/, ""));
}

export function modifiedPaths(checkout: ReviewCheckout): Promise<string[]> {
  return checkoutGit(checkout, ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=all"]);
}
