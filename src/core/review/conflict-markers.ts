import { git, gitList, gitOptional } from "#system/git.ts";

const OPENING = "^<<<<<<< ";

/** How a rebase, a cherry-pick and a stash close a conflict. They leave no merge commit to go by. */
const REPLAYED = "^>>>>>>> ((parent of )?[0-9a-f]{7,}|Stashed changes)";

/**
 * The files of `onto` in which `commit`, merged as `tree`, has left a conflict unresolved. A new file had nothing to
 * conflict with, so markers there are a fixture or an example.
 */
export async function filesWithMarkers(root: string, onto: string, commit: string, tree: string): Promise<string[]> {
  const diff = ["diff-tree", "-r", "-z", "--name-only", "-M", "--diff-filter=MR", `-G${OPENING}`];
  const changed = await gitList(root, [...diff, onto, tree]);
  if (changed.length === 0) return [];
  const hasMerged = await git(root, ["rev-list", "--merges", "--max-count=1", `${onto}..${commit}`]);
  const grep = ["grep", "-lzE", "--no-color", "--all-match", "-e", OPENING, "-e", hasMerged ? "^>>>>>>> " : REPLAYED];
  const hits = await gitOptional(root, ["--literal-pathspecs", ...grep, tree, "--", ...changed]);
  return (hits ?? "").split("\0").flatMap((hit) => hit.slice(tree.length + 1) || []);
}
