import { basename } from "node:path";
import { readTaskText } from "#core/ledger/brief.ts";
import { findTask, type Ledger } from "#core/ledger/ledger.ts";
import { completeTask, type Task } from "#core/ledger/task.ts";
import { parseTask } from "#core/ledger/task-file.ts";
import { namesTask } from "#core/ledger/task-id.ts";
import { TASKS_FOLDER } from "#core/project/ledger-paths.ts";
import type { Project } from "#core/project/project.ts";
import { git, isAncestor, resolveCommit } from "#system/git.ts";
import { readObjects } from "#system/git-objects.ts";

/** The two histories that met. `ours` is missing where ours is uncommitted, or was rebased onto theirs. */
export interface Sides {
  ours?: string;
  theirs: string;
}

/** Two tasks with one id. Theirs keeps it, since others may have built on it. */
export interface Clash {
  task: Task;
  text: string;
  theirs: Task;
  /** Their brief, where it has the very file name of ours. */
  theirText?: string;
  sides: Sides;
  /** Ours began as a copy of their file, so nothing else that has the id is ours. */
  copied?: boolean;
}

export async function textAt({ root }: Project, commit: string | undefined, file: string): Promise<string | undefined> {
  return commit && (await readObjects(root, [`${commit}:${file}`]))[0]?.content.toString();
}

async function addedBy({ root }: Project, { file }: Task): Promise<string> {
  return git(root, ["log", "-1", "--format=%H", "--no-renames", "--diff-filter=A", "--", `:(literal)${file}`]);
}

/** The parents of the first merge that holds both commits. */
async function whereTheyMet({ root }: Project, a: string, b: string): Promise<string[]> {
  const mergesAfter = async (commit: string): Promise<string[]> =>
    (
      await git(root, ["rev-list", "--ancestry-path", "--merges", "--topo-order", "--parents", `${commit}..HEAD`])
    ).split("\n");
  const afterA = new Set(await mergesAfter(a));
  return (
    (await mergesAfter(b))
      .findLast((line) => afterA.has(line))
      ?.split(" ")
      .slice(1) ?? []
  );
}

/** Whether `a` is ours, and the sides, once git has put both files into one history. */
async function sidesInHistory(project: Project, a: Task, b: Task): Promise<[aIsOurs: boolean, Sides]> {
  const { root } = project;
  const [addedA, addedB] = await Promise.all([addedBy(project, a), addedBy(project, b)]);
  if (!addedA || !addedB) return [Boolean(addedB), { theirs: "HEAD" }];
  if (await isAncestor(root, addedA, addedB)) return [false, { theirs: `${addedB}^` }];
  if (await isAncestor(root, addedB, addedA)) return [true, { theirs: `${addedA}^` }];
  const [ours = "HEAD", theirs = "HEAD"] = await whereTheyMet(project, addedA, addedB);
  return [await isAncestor(root, addedA, ours), { ours, theirs }];
}

/** A copied brief keeps its original's branch, under a file name that does not go with it. */
async function isCopyOf(project: Project, copy: Task, original: Task): Promise<boolean> {
  if (copy.branch !== original.branch) return false;
  const isNamed = ({ file, id }: Task): boolean => namesTask(basename(file), id);
  if (isNamed(copy) !== isNamed(original)) return isNamed(original);
  return copy.branch === `task/${basename(original.file, ".md")}` && !(await addedBy(project, copy));
}

async function clashOf(project: Project, a: Task, b: Task, merging: Sides | undefined): Promise<Clash> {
  for (const [task, theirs] of [
    [a, b],
    [b, a],
  ] as const) {
    if (merging || !(await isCopyOf(project, task, theirs))) continue;
    return { task, text: readTaskText(project, task), theirs, sides: { theirs: "HEAD" }, copied: true };
  }
  const [inA, inB] = await Promise.all([a, b].map(({ file }) => textAt(project, merging?.theirs, file)));
  const [aIsOurs, sides] = merging && !inA !== !inB ? [!inA, merging] : await sidesInHistory(project, a, b);
  const [task, theirs] = aIsOurs ? [a, b] : [b, a];
  return { task, text: readTaskText(project, task), theirs, sides };
}

/** The merge that has stopped at its conflicts, if there is one. */
export async function mergeUnderWay({ root }: Project): Promise<Required<Sides> | undefined> {
  const theirs = await resolveCommit(root, "MERGE_HEAD");
  return theirs ? { ours: "HEAD", theirs } : undefined;
}

export async function findClashes(project: Project, ledger: Ledger, unmerged: string[]): Promise<Clash[]> {
  const merging = await mergeUnderWay(project);
  const clashes: Clash[] = [];
  for (const twin of ledger.duplicates) {
    clashes.push(await clashOf(project, findTask(ledger, twin.id) as Task, twin, merging));
  }
  for (const file of unmerged.filter((path) => path.startsWith(`${TASKS_FOLDER}/`))) {
    const [base, text, theirText] = await Promise.all([":1", ":2", ":3"].map((stage) => textAt(project, stage, file)));
    if (!merging || base !== undefined || !text || !theirText) continue;
    const read = (brief: string): Task => completeTask(parseTask(brief, file), file);
    clashes.push({ task: read(text), text, theirs: read(theirText), theirText, sides: merging });
  }
  return clashes;
}
