import { commitAsTeam, git } from "#system/git.ts";
import { type Change, stageChanges } from "#system/git-objects.ts";
import { withPrivateIndex } from "../ledger/private-index.ts";
import type { Project } from "../project/project.ts";

/** A commit for merging or checking out, which no branch will ever hold. */
export function scratchCommit({ root }: Project, tree: string, parents: string[]): Promise<string> {
  return commitAsTeam(root, tree, parents, "Under review");
}

export function treeWith(project: Project, tree: string, changes: Change[]): Promise<string> {
  return withPrivateIndex(project, tree, async (index) => {
    await stageChanges(project.root, changes, { index });
    return git(project.root, ["write-tree"], { index });
  });
}
