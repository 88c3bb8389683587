import { retireBranch } from "#core/crew/release.ts";
import { isOwnBranch } from "#core/crew/task-branch.ts";
import { foreignHolder } from "#core/crew/worktree.ts";
import { landingsIn } from "#core/landing/trailers.ts";
import { isOpen, type Task } from "#core/ledger/task.ts";
import { sameId } from "#core/ledger/task-id.ts";
import { baseRef, type Project } from "#core/project/project.ts";
import { git, gitOptional, isAncestor, resolveCommit } from "#system/git.ts";
import { refuse } from "#system/problems.ts";
import type { Spare, Sweep } from "./spare.ts";

/** A squash leaves no ancestry, so the question is whether merging the branch would change anything. */
async function holds(root: string, commit: string, tip: string): Promise<boolean> {
  if (await isAncestor(root, tip, commit)) return true;
  const merged = await gitOptional(root, ["merge-tree", "--write-tree", "--no-messages", commit, tip]);
  return merged === (await git(root, ["rev-parse", `${commit}^{tree}`]));
}

async function removeBranch(project: Project, { id }: Task, branch: string, tip: string): Promise<void> {
  await retireBranch(project, { id, branch }, tip);
  if (await resolveCommit(project.root, `refs/heads/${branch}`)) {
    refuse("in-use", "it has just been moved or checked out", "Look again: team gc");
  }
}

/** The branches of finished tasks. Only one whose work the base holds may go. */
export async function spareBranches({ project, ledger }: Sweep): Promise<Spare[]> {
  const { root, config } = project;
  const base = await resolveCommit(root, baseRef(project));
  const listing = await git(root, ["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads/task"]);
  if (!base || !listing) return [];
  const landings = await landingsIn(root, base, ledger.tasks);
  const spare: Spare[] = [];
  for (const [name = "", tip = ""] of listing.split("\n").map((line) => line.split(" "))) {
    // Both API and API-2 could own task/API-2-login.
    const owners = ledger.tasks.filter((task) => task.branch === name || isOwnBranch(task, name));
    const [task] = owners.filter((each) => isOwnBranch(each, name)).sort((a, b) => b.id.length - a.id.length);
    if (!task || name === config.base || owners.some(isOpen)) continue;
    const landing = landings.find((each) => sameId(each.task, task.id));
    const landed = landing && !landing.reverts && (await holds(root, landing.commit, tip));
    const holder = await foreignHolder(project, name);
    if (!landed && !(await holds(root, base, tip))) {
      spare.push({ kind: "branch", name, kept: `it has work that ${config.base} does not hold` });
    } else if (holder) spare.push({ kind: "branch", name, kept: `it is checked out in ${holder}` });
    else spare.push({ kind: "branch", name, remove: () => removeBranch(project, task, name, tip) });
  }
  return spare;
}
