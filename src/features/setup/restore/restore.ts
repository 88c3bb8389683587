import { lstatSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { withPrivateIndex } from "#core/ledger/private-index.ts";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { ifPresent, makeFolder } from "#system/files.ts";
import { git, gitOptional, resolveCommit, updateRefs } from "#system/git.ts";
import { type Change, isCutShort } from "#system/git-objects.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { type SavedWork, savedChanges } from "./saved-work.ts";

/** Makes a branch of saved work, and says whether it had to. A branch that exists is never moved. */
export async function restoreAsBranch(project: Project, work: SavedWork, branch: string): Promise<boolean> {
  authorize(project, "plan");
  const { root } = project;
  const ref = `refs/heads/${branch}`;
  if (/^(-|HEAD$)/.test(branch) || (await gitOptional(root, ["check-ref-format", ref])) === undefined) {
    refuse(USAGE, `${branch} cannot name a branch.`, "Choose another: --branch NAME");
  }
  const present = await resolveCommit(root, ref);
  if (present === work.commit) return false;
  if (present) refuse("exists", `${branch} exists already.`, `Choose another: team restore ${work.name} --branch NAME`);
  await updateRefs(root, [`create ${ref} ${work.commit}`], "team restore");
  return true;
}

export interface RestoredFiles {
  written: string[];
  /** The saved work deletes these. Restoring deletes nothing. */
  notDeleted: string[];
}

/** The id that git would give to what is at a path. Undefined where there is nothing, and empty where it is no file. */
async function idAt(project: Project, folder: string, path: string): Promise<string | undefined> {
  for (let above = dirname(path); above !== "."; above = dirname(above)) {
    if (ifPresent(() => lstatSync(join(folder, above)))?.isDirectory() === false) return "";
  }
  const file = join(folder, path);
  const stats = ifPresent(() => lstatSync(file));
  if (stats?.isSymbolicLink()) return git(project.root, ["hash-object", "--stdin"], { input: readlinkSync(file) });
  if (stats?.isFile()) return git(project.root, ["hash-object", `--path=${path}`, "--", file]);
  return stats && "";
}

/** Writes the saved files into a folder, or none of them. A file there gives way only if git holds its very content. */
export async function restoreFiles(project: Project, work: SavedWork, folder: string): Promise<RestoredFiles> {
  authorize(project, "plan");
  const changes = await savedChanges(project, work);
  const isFile = ({ after }: Change): boolean => after !== undefined && after.mode !== "160000";
  const [written, inTheWay] = [[] as string[], [] as string[]];
  for (const change of changes.filter(isFile)) {
    const { path, before, after } = change;
    const present = await idAt(project, folder, path);
    if (present === undefined || present === before?.id) written.push(path);
    else if (present === after?.id) continue;
    else if (present !== "" && (await isCutShort(project.root, join(folder, path), change))) written.push(path);
    else inTheWay.push(path);
  }
  if (inTheWay.length > 0) {
    refuse(
      "would-overwrite",
      `${folder} has something else at ${some(inTheWay)}. Nothing was written.`,
      `Give --to an empty folder, or make a branch of it: team restore ${work.name}`,
    );
  }
  makeFolder(folder);
  await withPrivateIndex(project, work.commit, (index) => {
    const place = [`--git-dir=${project.commonDir}`, `--work-tree=${folder}`];
    const input = written.map((path) => `${path}\0`).join("");
    return git(folder, [...place, "checkout-index", "--force", "-z", "--stdin"], { index, input });
  });
  return { written, notDeleted: changes.filter(({ after }) => !after).map(({ path }) => path) };
}
