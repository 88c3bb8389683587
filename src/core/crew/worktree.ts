import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isInside, listFolder, readText, remove, writeAtomic } from "#system/files.ts";
import { type GitOptions, git, gitList, resolveCommit, updateRefs } from "#system/git.ts";
import { type Change, changesBetween } from "#system/git-objects.ts";
import { refuse } from "#system/problems.ts";
import { endTree, TREE_VARIABLE } from "#system/process-tree.ts";
import { checkOutSubmodules } from "#system/submodules.ts";
import { copyLocalFiles, localFiles } from "../project/local-files.ts";
import { type Project, statePath } from "../project/project.ts";
import { type Checkout, checkoutAt, checkoutsOf, currentBranch, linkedWorktrees } from "../project/repository.ts";
import { forgetWorktree, moveAside, notePark, saveLeftovers } from "./leftovers.ts";
import { readSeat, seatFolder, seatMark, worktreeOf } from "./seat-record.ts";
import { updateWork } from "./work-record.ts";
import { clearDeadLocks, mendedWorktree, mendIndex, registeredGitDir } from "./worktree-repair.ts";

// All of this runs under the crew lock, with the seat's agent ended.

export interface Target {
  commit: string;
  /** Without one, HEAD is detached. */
  branch?: string;
}

/** A rebase detaches HEAD, and still has its branch. */
async function heldBranch(checkout: Pick<Checkout, "root" | "gitDir">): Promise<string | undefined> {
  const rebased = ["rebase-merge", "rebase-apply"].map((name) => readText(join(checkout.gitDir, name, "head-name")));
  return (await currentBranch(checkout)) ?? /^refs\/heads\/(.+)/.exec(rebased.join(""))?.[1];
}

/** Says, while it exists, that the worktree is half made ("new") or half switched. */
function markerFile(project: Project, seat: string): string {
  return seatFolder(project, seat, "preparing");
}

function isSeatWorktree(project: Project, root: string): boolean {
  return isInside(statePath(project, "worktrees"), root);
}

/** A checkout of the user's own that has the branch. */
export async function foreignHolder(project: Project, branch: string): Promise<string | undefined> {
  for (const checkout of checkoutsOf(project, project.root)) {
    if (!isSeatWorktree(project, checkout.root) && (await heldBranch(checkout)) === branch) return checkout.root;
  }
  return undefined;
}

function labelOf(project: Project, seat: string): string {
  const task = readSeat(project, seat)?.task;
  return task ? `${task}/${seat}` : seat;
}

/** Saves a seat's leftovers, and tells the task that made them where they are. */
export async function saveSeatLeftovers(project: Project, seat: string, checkout: Checkout): Promise<boolean> {
  const { task, purpose } = readSeat(project, seat) ?? {};
  const saved = await saveLeftovers(project, checkout, labelOf(project, seat));
  if (saved && task && purpose === "work") updateWork(project, task, { saved });
  return saved !== undefined;
}

function forgetOperations({ gitDir }: Checkout): void {
  for (const name of listFolder(gitDir))
    if (/^(rebase-|sequencer$|MERGE_AUTOSTASH$|BISECT_)/.test(name)) remove(join(gitDir, name));
}

/** Takes a branch out of whichever seat has it, other than `except`. The files there stay, and are saved. */
export async function freeBranch(project: Project, branch: string, except?: string): Promise<void> {
  for (const linked of linkedWorktrees(project.commonDir)) {
    const { root, gitDir } = linked;
    if (root === except || !isSeatWorktree(project, root)) continue;
    if ((await heldBranch({ root: existsSync(root) ? root : gitDir, gitDir })) !== branch) continue;
    const checkout = mendedWorktree(project, root);
    if (!checkout) {
      await forgetWorktree(project, gitDir, labelOf(project, basename(root)));
      continue;
    }
    await clearDeadLocks(checkout, branch);
    // A seat was saved when it was given back, and is again before its next task.
    if (!readSeat(project, basename(root))?.released) await saveSeatLeftovers(project, basename(root), checkout);
    forgetOperations(checkout);
    const head = await resolveCommit(root, "HEAD");
    if (!head) continue;
    notePark(checkout, head);
    await updateRefs(root, ["option no-deref", `update HEAD ${head}`]);
  }
}

async function createWorktree(project: Project, root: string, commit: string, options: GitOptions): Promise<Checkout> {
  const stale = registeredGitDir(project, root);
  if (stale) await forgetWorktree(project, stale, labelOf(project, basename(root)));
  await git(project.root, ["worktree", "add", "--quiet", "--no-checkout", "--detach", root, commit], options);
  return checkoutAt(root) as Checkout;
}

async function switchTo(checkout: Checkout, { commit, branch }: Target, options: GitOptions): Promise<void> {
  forgetOperations(checkout);
  if (!branch) notePark(checkout, commit);
  const where = branch ? ["--no-track", "-B", branch] : ["--detach"];
  await git(
    checkout.root,
    ["checkout", "--quiet", "--force", "--no-recurse-submodules", ...where, commit, "--"],
    options,
  );
}

/** A worktree is as sparse as the owner's checkout, whatever its last worker made of it. */
async function undoSparseness(project: Project, { root, gitDir }: Checkout, options: GitOptions): Promise<void> {
  const patterns = "info/sparse-checkout";
  if (!existsSync(join(gitDir, patterns)) || existsSync(join(project.gitDir, patterns))) return;
  await git(root, ["sparse-checkout", "disable"], options);
  remove(join(gitDir, patterns));
}

/** Git overwrites an ignored file that is where a switch brings a tracked one. */
async function rescueIgnoredFiles(project: Project, root: string, changes: Change[]): Promise<void> {
  const taken = changes.filter(({ path, before }) => !before && existsSync(join(root, path)));
  if (taken.length === 0) return;
  const pathspecs = taken.map(({ path }) => `:(literal)${path}`);
  for (const path of await gitList(root, ["ls-files", "-z", "--others", "--", ...pathspecs])) {
    moveAside(project, resolve(root, path));
  }
}

/** Moves a worktree that was in use, once what it holds is saved. */
async function reuse(
  project: Project,
  seat: string,
  checkout: Checkout,
  target: Target,
  options: GitOptions,
): Promise<void> {
  const { root } = checkout;
  const marker = markerFile(project, seat);
  const clean = (): Promise<string> => git(root, ["clean", "-fdq"], options);
  const [changes, saved] = await Promise.all([
    // HEAD is unborn after `git switch --orphan`.
    changesBetween(root, "HEAD", target.commit).catch(() => undefined),
    saveSeatLeftovers(project, seat, checkout),
  ]);
  const mayUncover = changes?.some(
    ({ path, before }) => /\.git(ignore|modules)$/.test(path) || before?.mode === "160000",
  );
  const rulesMayDiffer = mayUncover !== false || saved || existsSync(marker);
  writeAtomic(marker, "switch", { durable: false });
  if (saved) await clean();
  await rescueIgnoredFiles(project, root, changes ?? []);
  await undoSparseness(project, checkout, options);
  await switchTo(checkout, target, options);
  await checkOutSubmodules(root, project.commonDir, true);
  // What only the last branch ignored, or had as a repository of its own, would now pass for the next worker's own files.
  if (rulesMayDiffer && (await saveLeftovers(project, checkout, `${seat}-ignored`))) await clean();
}

/** A copy that git does not ignore would go into the worker's next commit, secrets and all. */
async function copyIgnoredFiles(project: Project, root: string): Promise<void> {
  const paths = localFiles(project);
  if (paths.length === 0) return;
  copyLocalFiles(project, root);
  const args = ["ls-files", "-z", "--others", "--exclude-standard", "--", ...paths.map((path) => `:(literal)${path}`)];
  const exposed = await gitList(root, args);
  if (exposed.length === 0) return;
  for (const path of exposed) remove(join(root, path));
  refuse(
    "copy-not-ignored",
    `The config's copy brings in ${exposed[0]}, which git does not ignore, so a worker could commit it.`,
    `Add it to .gitignore and commit that on ${project.config.base}, then run the same command again.`,
  );
}

/** Brings a seat's worktree to the target. One that is there already keeps its uncommitted files. */
export async function prepareWorktree(project: Project, seat: string, target: Target): Promise<string> {
  const root = worktreeOf(project, seat);
  const marker = markerFile(project, seat);
  const interrupted = readText(marker);
  const mark = `${seatMark(project, seat)}-git`;
  const options: GitOptions = { uninterruptible: true, env: { [TREE_VARIABLE]: mark } };
  if (interrupted) await endTree({ mark });
  if (interrupted === "new") remove(root);
  if (target.branch) await freeBranch(project, target.branch, root);

  let checkout = mendedWorktree(project, root);
  if (checkout) {
    await clearDeadLocks(checkout, target.branch);
    await mendIndex(checkout);
    const onBranch = !interrupted && target.branch && (await heldBranch(checkout)) === target.branch;
    if (onBranch && (await resolveCommit(root, `refs/heads/${target.branch}`)) === target.commit) {
      await copyIgnoredFiles(project, root);
      return root;
    }
    await reuse(project, seat, checkout, target, options);
  } else {
    if (existsSync(root)) moveAside(project, root);
    writeAtomic(marker, "new");
    checkout = await createWorktree(project, root, target.commit, options);
    await switchTo(checkout, target, options);
    await checkOutSubmodules(root, project.commonDir);
  }
  remove(marker);
  await copyIgnoredFiles(project, root);
  return root;
}
