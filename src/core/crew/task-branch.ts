import { git, isAncestor } from "#system/git.ts";
import { refuse } from "#system/problems.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { pinnedRef } from "../ledger/reports.ts";
import type { Task } from "../ledger/task.ts";
import { idKey, sluggedName } from "../ledger/task-id.ts";
import { baseRef, type Project } from "../project/project.ts";
import { readRun, seatOfTask } from "./seat-record.ts";

export interface BranchPlan {
  branch: string;
  /** Where the branch is, or is to be cut. */
  commit: string;
  /** The base's tip. */
  base: string;
}

/** Whether the branch is one that dispatch makes for this task. Any other is somebody's own, and is never changed. */
export function isOwnBranch({ id }: Pick<Task, "id">, branch: string | null): branch is string {
  const name = idKey(`task/${id}`);
  return branch !== null && (idKey(branch) === name || idKey(branch).startsWith(`${name}-`));
}

/** Chooses a task's branch and its starting point, so that no commit made for it is left behind. */
export async function planBranch(project: Project, ledger: Ledger, task: Task): Promise<BranchPlan> {
  const { root, config, observer } = project;
  const patterns = [baseRef(project), pinnedRef(task.id), "refs/heads/task"];
  const listing = await git(root, [
    "for-each-ref",
    "--format=%(refname) %(objectname) %(upstream:trackshort)",
    ...patterns,
  ]);
  const refs = new Map(listing.split("\n").map((line) => [line.split(" ")[0], line.split(" ").slice(1)]));
  const [base, tracking] = refs.get(baseRef(project)) ?? [];
  if (!base) {
    refuse("no-commit", `${config.base} has no commit to start from.`, 'Make one: git add -A && git commit -m "Start"');
  }
  if (tracking?.includes("<")) observer.notice(`${config.base} is behind its upstream. To catch up: git pull`);

  const pinned = task.status === "todo" ? undefined : refs.get(pinnedRef(task.id))?.[0];
  const tipOf = (branch: string): string | undefined => refs.get(`refs/heads/${branch}`)?.[0];
  const isUsable = async (branch: string): Promise<boolean> => {
    if (ledger.tasks.some((other) => other.branch === branch && other.id !== task.id)) return false;
    const tip = tipOf(branch);
    return !tip || !pinned || (await isAncestor(root, pinned, tip));
  };
  let branch = task.branch;
  if (!isOwnBranch(task, branch)) {
    const name = `task/${sluggedName(task)}`;
    branch = name;
    for (let number = 2; !(await isUsable(branch)); number++) branch = `${name}-${number}`;
  }
  const tip = tipOf(branch);
  if (!tip) return { branch, commit: pinned ?? base, base };
  const record = seatOfTask(project, task.id);
  // What mends a failed setup is often a commit on the base.
  const isUnbegun = task.status === "todo" || (record && readRun(project, record).exit?.failedSetup);
  if (!isUnbegun || tip === base) return { branch, commit: tip, base };
  if (await isAncestor(root, tip, base)) return { branch, commit: base, base };
  observer.notice(`${branch} has commits from before, and the work goes on from them.`);
  return { branch, commit: tip, base };
}
