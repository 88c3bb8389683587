import { join } from "node:path";
import { parseEnv } from "node:util";
import { isOwnBranch } from "#core/crew/task-branch.ts";
import { pinnedRef } from "#core/ledger/reports.ts";
import { isLedgerPath } from "#core/project/ledger-paths.ts";
import type { Project } from "#core/project/project.ts";
import { treeWith } from "#core/review/scratch-commits.ts";
import { listFolder, readText } from "#system/files.ts";
import { commitAsTeam, git, gitOptional, resolveCommit, updateRefs } from "#system/git.ts";
import { type Change, changesBetween, reversed } from "#system/git-objects.ts";
import type { OldConfig } from "./old-config.ts";
import type { OldLedger, OldTask } from "./old-ledger.ts";
import { bare } from "./old-project.ts";

/** The commits of an open task. */
export interface Work {
  task: string;
  oldBranch: string;
  tip: string;
  /** Where the task goes on: the old branch, unless that is a seat's or changes the ledger. */
  branch: string;
  ledgerChanges: Change[];
}

/** The branch that each seat's state file gives for its task. */
function branchesOfSeats({ root }: OldLedger, config: OldConfig): Map<string | undefined, string | undefined> {
  const folder = join(root, config.folder("STATE_DIR", ".pi/team/state"));
  const files = listFolder(folder).filter((name) => name.endsWith(".env"));
  const states = files.map((name) => parseEnv(readText(join(folder, name)) ?? "") as NodeJS.Dict<string>);
  return new Map(states.map(({ task, branch }) => [task, branch]));
}

export async function findWork(old: OldLedger, config: OldConfig, base: string, open: OldTask[]): Promise<Work[]> {
  const format = ["--sort=-committerdate", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"];
  const listing = await git(old.root, ["for-each-ref", ...format]);
  const tips = new Map(listing.split("\n").map((line) => line.split(" ") as [string, string]));
  const prefix = `${config.text("TASK_BRANCH_PREFIX") ?? "task"}/`;
  const ofSeats = branchesOfSeats(old, config);
  const ownerOf = (name: string): OldTask | undefined =>
    name.startsWith(prefix) && !/-imported(-\d+)?$/.test(name) ? old.owner(name.slice(prefix.length)) : undefined;
  const found: Work[] = [];
  for (const task of open) {
    const stated = [task.rows[0]?.branch, task.briefs[0]?.fields.get("branch")].map(bare);
    // A seat's own branch serves one task after another, so only the seat can say whose commits it has now.
    const named = stated.filter((name) => !name.startsWith("agent/") && (ownerOf(name) ?? task) === task);
    const own = [...tips.keys()].filter((name) => ownerOf(name) === task);
    const branches = new Set([ofSeats.get(task.id) ?? "", ...named, ...own].filter((name) => name && name !== base));
    const [oldBranch, ...others] = [...branches].filter((name) => tips.has(name));
    const tip = tips.get(oldBranch ?? "");
    const start = tip && (await gitOptional(old.root, ["merge-base", `refs/heads/${base}`, tip]));
    for (const file of others) old.unmapped.push({ file, message: `${task.id} goes on from ${oldBranch} instead.` });
    if (!oldBranch || !tip || !start || start === tip) continue;
    const ledgerChanges = (await changesBetween(old.root, start, tip)).filter(({ path }) => isLedgerPath(path));
    let branch = oldBranch;
    if (ledgerChanges.length > 0 || !isOwnBranch(task, branch)) {
      const name = `task/${task.id}-imported`;
      branch = name;
      for (let number = 2; tips.has(branch); number++) branch = `${name}-${number}`;
    }
    found.push({ task: task.id, oldBranch, tip, branch, ledgerChanges });
  }
  return found;
}

/** Old workers committed their reports, and a branch that changes the ledger fails its review. */
async function withoutLedgerChanges(project: Project, { tip, ledgerChanges }: Work): Promise<string> {
  if (ledgerChanges.length === 0) return tip;
  const tree = await treeWith(project, tip, ledgerChanges.map(reversed));
  return commitAsTeam(project.root, tree, [tip], "Take the ledger's files off the branch");
}

/** Makes the task's new branch, if it needs one, and pins what awaits review. No ref that exists is moved. */
export async function adoptWork(project: Project, work: Work, pin: boolean): Promise<string> {
  const ref = `refs/heads/${work.branch}`;
  const present = await resolveCommit(project.root, ref);
  const commit = present ?? (await withoutLedgerChanges(project, work));
  const unpinned = pin && !(await resolveCommit(project.root, pinnedRef(work.task)));
  const refs = [...(present ? [] : [ref]), ...(unpinned ? [pinnedRef(work.task)] : [])];
  const instructions = refs.map((name) => `create ${name} ${commit}`);
  if (refs.length > 0) await updateRefs(project.root, instructions);
  return commit;
}
