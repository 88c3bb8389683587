import { gitOptional } from "#system/git.ts";
import { type Change, changesBetween, mergeTrees } from "#system/git-objects.ts";
import { isLedgerPath } from "../project/ledger-paths.ts";
import type { Project } from "../project/project.ts";
import { codeTree } from "./code-tree.ts";
import { filesWithMarkers } from "./conflict-markers.ts";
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

/**
 * Merges a commit onto a level, entirely in git's object store. It never picks a side. `builtOn` are commits whose
 * work the level holds already, though not as its ancestors.
 */
export async function mergeOnto(
  project: Project,
  level: Level,
  { commit, builtOn = [] }: { commit: string; builtOn?: string[] },
): Promise<Merged | MergeRefusal> {
  const { root } = project;
  const onto =
    builtOn.length > 0
      ? await scratchCommit(project, `${level.commit}^{tree}`, [level.commit, ...builtOn])
      : level.commit;
  const result = await mergeTrees(root, onto, commit).catch(async (error: unknown) => {
    if (await gitOptional(root, ["merge-base", onto, commit])) throw error;
  });
  // The two share no history.
  if (!result) return { reason: "conflict", files: [] };
  const { tree, clean, conflicts } = result;
  const [changes, markers, merged, code] = await Promise.all([
    changesBetween(root, onto, tree),
    filesWithMarkers(root, onto, commit, tree),
    scratchCommit(project, tree, [onto, commit]),
    codeTree(root, tree),
  ]);
  // A file named docs would take the ledger's place.
  const ledger = [
    ...changes.flatMap(({ path, after }) =>
      isLedgerPath(path.toLowerCase()) || (path === "docs" && after) ? path : [],
    ),
    ...conflicts.filter(isLedgerPath),
  ];
  if (ledger.length > 0) return { reason: "ledger-edited", files: [...new Set(ledger)] };
  if (!clean) return { reason: "conflict", files: conflicts };
  if (markers.length > 0) return { reason: "conflict", files: markers, markers: true };
  if (code === level.codeTree) return { reason: "empty", files: [] };
  return { commit: merged, codeTree: code, below: level.codeTree, changes };
}
