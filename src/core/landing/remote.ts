import { basename } from "node:path";
import { git, gitOptional, isAncestor, resolveCommit, tryGit } from "#system/git.ts";
import { changesBetween, mergeTrees, readObjects } from "#system/git-objects.ts";
import { refuse } from "#system/problems.ts";
import { count, some } from "#system/text.ts";
import { BASE_MOVED } from "../ledger/base-move.ts";
import { baseTip } from "../ledger/commit.ts";
import { readLedger } from "../ledger/ledger.ts";
import { commitTree, pendingLedgerPaths } from "../ledger/private-index.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { leadingId } from "../ledger/used-ids.ts";
import { BOARD_FILE, CONFIG_FILE, isLedgerPath, PLAYBOOKS_FOLDER, TASKS_FOLDER } from "../project/ledger-paths.ts";
import { projectRedactor } from "../project/local-files.ts";
import type { Project } from "../project/project.ts";
import { treeWith } from "../review/scratch-commits.ts";

const NETWORK_TIMEOUT_MS = 10 * 60_000;

/** Where a landing starts from. */
export interface Target {
  /** The local base branch's tip. */
  from: string;
  /** What new commits go on top of: `from`, or a descendant of it that holds the remote's tip. */
  onto: string;
}

export function pullAdvice({ config }: Project): string {
  return `Bring them together: team commit && git pull --no-rebase ${config.remote} ${config.base}; team reconcile`;
}

function fetchBase(project: Project): Promise<string | undefined> {
  return fetchBranch(
    project,
    project.config.base,
    "Mend the remote, or land on this machine: team config set land local",
  );
}

/** The remote's tip of a branch. Undefined when it has no such branch yet. `fix` is the advice for a failure. */
export async function fetchBranch(project: Project, branch: string, fix: string): Promise<string | undefined> {
  const { remote } = project.config;
  const tracking = `refs/remotes/${remote}/${branch}`;
  const finish = project.observer.step(`Fetching ${remote}`);
  const args = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", remote, `+refs/heads/${branch}:${tracking}`];
  const { exitCode, stderr } = await tryGit(project.root, args, { timeoutMs: NETWORK_TIMEOUT_MS }).finally(finish);
  if (exitCode === 0) return resolveCommit(project.root, tracking);
  if (stderr.includes("couldn't find remote ref")) return undefined;
  const message = `Could not fetch ${remote}: ${projectRedactor(project)(stderr).trim()}`;
  return refuse("fetch-failed", message, fix);
}

/** Whether the joined tree brings a brief under an id that a task of ours has. */
async function tookSameId(project: Project, local: string, joined: string): Promise<boolean> {
  const changes = await changesBetween(project.root, local, joined);
  const added = changes.filter(({ path, before }) => !before && path.startsWith(`${TASKS_FOLDER}/`));
  const leaving = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  const ours = added.length > 0 ? (await readLedger(project)).tasks.filter(({ file }) => !leaving.has(file)) : [];
  return added.some(({ path }) =>
    ours.some(({ id, file }) => file !== path && leadingId(basename(path)).some((theirs) => sameId(theirs, id))),
  );
}

/** Those of the files that the remote has only in a version of our own, as a squashed pull request leaves them. */
async function withOurOldVersion(root: string, local: string, remoteTip: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const ours = new Set(
    (await git(root, ["rev-list", "--objects", "--no-object-names", `${remoteTip}..${local}`])).split("\n"),
  );
  const theirs = await readObjects(
    root,
    paths.map((path) => `${remoteTip}:${path}`),
  );
  return paths.filter((_, at) => ours.has(theirs[at]?.id ?? ""));
}

/** Joins local commits that only touch the ledger with the remote's. Code is for a person to rebase. */
async function joinLedgers(project: Project, local: string, remoteTip: string): Promise<string> {
  const { root, config } = project;
  const fork = await gitOptional(root, ["merge-base", local, remoteTip]);
  const ledgerOnly = fork && (await changesBetween(root, fork, local)).every(({ path }) => isLedgerPath(path));
  const { tree, conflicts = [] } = ledgerOnly ? await mergeTrees(root, remoteTip, local) : {};
  // The board is generated, so either side's will do.
  const settled = [BOARD_FILE, ...(await withOurOldVersion(root, local, remoteTip, conflicts))];
  if (!tree || conflicts.some((path) => !settled.includes(path)) || (await tookSameId(project, local, tree))) {
    const message = `${config.base} and ${config.remote}/${config.base} each have commits that the other lacks.`;
    refuse("diverged", message, pullAdvice(project));
  }
  const ours = (await changesBetween(root, tree, local)).filter(({ path }) => conflicts.includes(path));
  return commitTree(
    project,
    await treeWith(project, tree, ours),
    [remoteTip, local],
    `Merge the team ledger into ${config.base}\n`,
  );
}

export async function landingTarget(project: Project): Promise<Target> {
  const { root, config } = project;
  const from = await baseTip(project);
  const remoteTip = config.land === "local" ? undefined : await fetchBase(project);
  if (!remoteTip || remoteTip === from) return { from, onto: from };
  if (await isAncestor(root, from, remoteTip)) return { from, onto: remoteTip };
  if (!(await isAncestor(root, remoteTip, from))) return { from, onto: await joinLedgers(project, from, remoteTip) };
  const ahead = Number(await git(root, ["rev-list", "--count", `${remoteTip}..${from}`]));
  const effect =
    config.land === "push" ? "a push takes them along" : "a pull request shows those that its branch holds";
  project.observer.notice(`${config.base} has ${count(ahead, "commit")} that ${config.remote} lacks; ${effect}.`);
  return { from, onto: from };
}

/** The rules are read from the checkout. Stale ones would judge wrongly, and a stale brief would overwrite the remote's. */
export async function checkRulesCurrent(project: Project, { from, onto }: Target, tasks: Task[]): Promise<void> {
  if (from === onto) return;
  const isRule = (path: string): boolean =>
    path === CONFIG_FILE || path.startsWith(`${PLAYBOOKS_FOLDER}/`) || tasks.some(({ file }) => file === path);
  const changed = (await changesBetween(project.root, from, onto)).map(({ path }) => path).filter(isRule);
  if (changed.length === 0) return;
  const message = `${project.config.remote} has a newer version of ${some(changed)} than your checkout.`;
  refuse("behind-remote", message, pullAdvice(project));
}

/** Refuses where the remote has changed a ledger file that has other, uncommitted changes here. */
export async function checkIncomingLedger(
  project: Project,
  { from, onto }: Target,
  except: string[] = [],
): Promise<void> {
  if (from === onto) return;
  const pending = new Set(await pendingLedgerPaths(project));
  const both = (await changesBetween(project.root, from, onto)).filter(
    ({ path }) => pending.has(path) && ![BOARD_FILE, ...except].includes(path),
  );
  const clashes: string[] = [];
  for (const { path, after } of both) {
    if ((await gitOptional(project.root, ["hash-object", "--", path])) !== after?.id) clashes.push(path);
  }
  if (clashes.length === 0) return;
  const message = `${project.config.remote} has changed ${some(clashes)}, and so have you.`;
  refuse("ledger-clash", message, "Commit yours so that git can merge the two, then try again: team commit");
}

/**
 * Never with force. The owner's pre-push hook runs, as for any push of theirs. `ifAhead` is the advice for a task's
 * branch that has other commits there.
 */
export async function push(project: Project, commit: string, branch: string, ifAhead?: string): Promise<void> {
  const { remote } = project.config;
  const finish = project.observer.step(`Pushing ${branch} to ${remote}`);
  const args = ["push", "--porcelain", "--no-follow-tags", remote, `${commit}:refs/heads/${branch}`];
  const result = await tryGit(project.root, args, { hooks: true, timeoutMs: NETWORK_TIMEOUT_MS }).finally(finish);
  if (result.exitCode === 0) return;
  const said = projectRedactor(project)(`${result.stderr}${result.stdout}`)
    .replace(/^(hint:.*|Done)\n/gm, "")
    .trim();
  const overtaken = /\((fetch first|non-fast-forward)\)/.test(said);
  if (overtaken && ifAhead) {
    await fetchBranch(project, branch, "Mend the remote, then run the same command again.");
    refuse("push-rejected", `${remote}/${branch} has commits that the reported one lacks.`, ifAhead);
  }
  refuse(
    overtaken ? BASE_MOVED : "push-rejected",
    `${remote} did not take ${branch}:\n${said}`,
    "Nothing was marked done. Mend the cause, then run the same command again.",
  );
}
