import { lstatSync } from "node:fs";
import { join } from "node:path";
import { idKey } from "#core/ledger/task-id.ts";
import { baseRef, type Project, statePath } from "#core/project/project.ts";
import { listFolder } from "#system/files.ts";
import { git, gitOptional } from "#system/git.ts";
import { type Change, changesBetween } from "#system/git-objects.ts";
import { refuse } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import { some, timestamp } from "#system/text.ts";

const SAVED = "refs/team/saved/";

export interface SavedWork {
  /** Its ref, less refs/team/saved/. */
  name: string;
  commit: string;
  time: string;
  /** For uncommitted files, the commit that they lay on. */
  on?: string;
  /** What was staged, where that differed from both the files and that commit. */
  staged?: string;
}

/** Newest first. */
export async function listSavedWork({ root }: Project): Promise<SavedWork[]> {
  const format = "--format=%(refname)%00%(objectname)%00%(committerdate:unix)%00%(parent)%00%(subject)";
  const lines = (await git(root, ["for-each-ref", "--sort=-committerdate", format, SAVED])).split("\n");
  return lines.filter(Boolean).map((line) => {
    const [ref = "", commit = "", seconds, parents = "", subject = ""] = line.split("\0");
    const [on, staged] = subject.startsWith("Leftovers of ") ? parents.split(" ") : [];
    const time = timestamp(Number(seconds) * 1000);
    return { name: ref.slice(SAVED.length), commit, time, on: on || undefined, staged };
  });
}

/** What git could not store, and so was moved to the state folder whole. */
export function savedFolders(project: Project): string[] {
  const folder = statePath(project, "saved");
  return listFolder(folder).map((name) => join(folder, name));
}

/** The path of what a saved folder holds, which says more than the folder's own name. */
export function savedPath(path: string): string {
  const [only, another] = lstatSync(path).isDirectory() ? listFolder(path) : [];
  return only && only !== ".git" && !another ? savedPath(join(path, only)) : path;
}

/** By its whole name, or by a start that fits only one, such as its task's id. */
export async function findSavedWork(project: Project, typed: string): Promise<SavedWork> {
  const all = await listSavedWork(project);
  const wanted = idKey(typed.replace(SAVED, ""));
  const fitting = (test: (name: string) => boolean): SavedWork[] => all.filter(({ name }) => test(idKey(name)));
  const [found = []] = [
    fitting((name) => name === wanted),
    fitting((name) => name.startsWith(`${wanted}/`) || name.startsWith(`${wanted}-reverted-`)),
    fitting((name) => wanted.includes("/") && name.startsWith(wanted)),
  ].filter((matches) => matches.length > 0);
  const [only, another] = found;
  if (only && !another) return only;
  const names = (only ? found : all).map(({ name }) => name);
  if (only)
    refuse("ambiguous", `${typed} fits ${some(names)}.`, `Name one, such as the newest: team restore ${only.name}`);
  return refuse("unknown-work", `Nothing is saved as ${typed}.`, `${didYouMean(typed, names)}See it all: team restore`);
}

/** What only this holds: the uncommitted files, and the commits below them unless a branch has those. */
export async function savedChanges(project: Project, { commit, on }: SavedWork): Promise<Change[]> {
  const { root } = project;
  const onBranch =
    on && (await git(root, ["for-each-ref", "--count=1", "--contains", on, "refs/heads", "refs/team/pinned"]));
  const start = onBranch ? on : ((await gitOptional(root, ["merge-base", baseRef(project), commit])) ?? on);
  return changesBetween(root, start ?? (await git(root, ["mktree"], { input: "" })), commit);
}
