import { git, gitFailure, gitList, gitOptional, tryGit } from "#system/git.ts";
import { type Change, changesBetween } from "#system/git-objects.ts";
import { isLedgerPath } from "../project/ledger-paths.ts";
import type { Project } from "../project/project.ts";
import { codeTree } from "./code-tree.ts";
import { scratchCommit } from "./scratch-commits.ts";

/** A point in a stack of merges: the base itself, or the base with some commits merged onto it. */
export interface Level {
  /** With the ledger, and with the merged commits among its ancestors. */
  commit: string;
  codeTree: string;
}

export interface Merged extends Level {
  /** The code tree below. */
  below: string;
  /** What the merge changed there. */
  changes: Change[];
}

export interface MergeRefusal {
  reason: "conflict" | "empty" | "ledger-edited";
  files: string[];
  /** The conflict is with markers that the branch itself has committed. */
  markers?: boolean;
}

export async function levelOf({ root }: Project, commit: string): Promise<Level> {
  return { commit, codeTree: await codeTree(root, commit) };
}

/** Files in which a branch that merged the base in has left conflict markers. */
async function filesWithMarkers({ root }: Project, mergeBase: string, commit: string): Promise<string[]> {
  if (!(await git(root, ["rev-list", "--merges", "--max-count=1", `${mergeBase}..${commit}`]))) return [];
  const changed = await gitList(root, ["diff-tree", "-r", "-z", "--name-only", "-G^<<<<<<< ", mergeBase, commit]);
  if (changed.length === 0) return [];
  const grep = [
    "--literal-pathspecs",
    "grep",
    "-lz",
    "--all-match",
    "-e",
    "^<<<<<<< ",
    "-e",
    "^>>>>>>> ",
    commit,
    "--",
    ...changed,
  ];
  return ((await gitOptional(root, grep)) ?? "").split("\0").flatMap((hit) => hit.slice(commit.length + 1) || []);
}

/** Merges a commit onto a level, entirely in git's object store. It never picks a side. */
export async function mergeOnto(project: Project, level: Level, commit: string): Promise<Merged | MergeRefusal> {
  const { root } = project;
  const mergeBase = await gitOptional(root, ["merge-base", level.commit, commit]);
  if (!mergeBase) return { reason: "conflict", files: [] };
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", level.commit, commit];
  const [own, merge, markers] = await Promise.all([
    changesBetween(root, mergeBase, commit),
    tryGit(root, args),
    filesWithMarkers(project, mergeBase, commit),
  ]);
  // A file named docs would take the ledger's place.
  const ledger = own.filter(({ path, after }) => isLedgerPath(path.toLowerCase()) || (path === "docs" && after));
  if (ledger.length > 0) return { reason: "ledger-edited", files: ledger.map(({ path }) => path) };
  const [tree, ...conflicts] = merge.stdout.toString().split("\0").filter(Boolean);
  if (!tree) throw gitFailure(args, merge);
  if (merge.exitCode !== 0) return { reason: "conflict", files: [...new Set(conflicts)] };
  if (markers.length > 0) return { reason: "conflict", files: markers, markers: true };

  const [merged, code] = await Promise.all([
    scratchCommit(project, tree, [level.commit, commit]),
    codeTree(root, tree),
  ]);
  if (code === level.codeTree) return { reason: "empty", files: [] };
  return {
    commit: merged,
    codeTree: code,
    below: level.codeTree,
    changes: await changesBetween(root, level.codeTree, code),
  };
}
