import { existsSync } from "node:fs";
import { isInside } from "#system/files.ts";
import { gitOptional, isAncestor, resolveCommit, uncommittedPaths } from "#system/git.ts";
import { timeId } from "#system/ids.ts";
import { type Problem, Refusal, refuse, refuseAny, USAGE } from "#system/problems.ts";
import { checkSize, some, timestamp } from "#system/text.ts";
import { readLedger, readTask, requireTask } from "../ledger/ledger.ts";
import { pinnedRef, type Report, readReport } from "../ledger/reports.ts";
import { isOpen, type Task } from "../ledger/task.ts";
import { applyDeferredIfPossible, defer, listDeferred, withDeferred } from "../mail/deferred.ts";
import { deliversReport } from "../project/playbooks.ts";
import { baseRef, type Project, requireBaseCheckout } from "../project/project.ts";
import { checkoutAt, currentBranch } from "../project/repository.ts";
import { authorize, may } from "../project/rights.ts";
import { readSeat, type SeatRecord, seatOfTask, seatRecords } from "./seat-record.ts";

export interface ReportRequest {
  /** Without it, the task that the caller was launched for, or whose worktree it is in. */
  id?: string;
  summary?: string;
  blocked?: boolean;
  /** A branch or commit made elsewhere. */
  branch?: string;
  /** A claim with this id is recorded only once. */
  reportId?: string;
}

export interface Reported {
  task: Task;
  report: Report;
  /** False while it is only stored, and the ledger is still to be written. */
  applied: boolean;
}

type Delivery = Pick<Report, "branch" | "commit">;

function impliedTask(project: Project): string {
  const id =
    project.actor.task ??
    readSeat(project, project.actor.name)?.task ??
    seatRecords(project).find(({ task, cwd }) => task && isInside(cwd, project.cwd))?.task;
  return id ?? refuse(USAGE, "No task is named.", "Name it: team report ID");
}

/** What keeps a seat's worktree from being all in its branch. */
async function worktreeProblems({ cwd, branch, task }: SeatRecord): Promise<Problem[]> {
  const checkout = existsSync(cwd) ? checkoutAt(cwd) : undefined;
  if (!checkout) return [];
  const problems: Problem[] = [];
  const current = await currentBranch(checkout);
  if (current !== branch) {
    const fix = `In ${cwd}, finish any rebase, and bring your commits to the task's branch: git switch ${branch}`;
    problems.push({
      code: "wrong-branch",
      message: `The worktree is on ${current ?? "no branch"}, not on ${branch}.`,
      fix,
    });
  }
  const paths = await uncommittedPaths(cwd);
  if (paths.length > 0) {
    const fix = `In ${cwd}, commit or remove them, then run: team report ${task}`;
    problems.push({ code: "uncommitted", message: `There are uncommitted changes: ${some(paths)}.`, fix });
  }
  return problems;
}

async function namedDelivery({ cwd, config }: Project, revision: string): Promise<Delivery> {
  const commit =
    (await resolveCommit(cwd, revision)) ??
    refuse("unknown-revision", `There is no branch or commit ${revision}.`, "See the branches: git branch --all");
  const ref = await gitOptional(cwd, ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision]);
  const branch = /^refs\/heads\/(.+)/.exec(ref ?? "")?.[1];
  return { commit, branch: branch && branch !== config.base ? branch : null };
}

async function deliveryOf(project: Project, task: Task, { blocked, branch }: ReportRequest): Promise<Delivery> {
  const record = seatOfTask(project, task.id);
  const fromSeat = branch ? record?.seat === project.actor.name : record?.branch === task.branch;
  if (record && fromSeat && !blocked) refuseAny(await worktreeProblems(record));
  if (branch) return namedDelivery(project, branch);
  const commit = task.branch && (await resolveCommit(project.root, `refs/heads/${task.branch}`));
  if (commit || blocked || deliversReport(project, task)) return { branch: task.branch, commit: commit || null };
  const message = task.branch ? `The branch ${task.branch} is gone.` : `${task.id} has no branch.`;
  return refuse("no-branch", message, `Name the work: team report ${task.id} --branch REV`);
}

export function authorizeReport(project: Project, task: Task): void {
  const { name, task: launchedFor } = project.actor;
  if (task.agent !== name || (launchedFor && launchedFor !== task.id)) authorize(project, "actForOthers");
}

/** Pins a task's commit and moves it to `review`, or to `blocked`. It needs to write only the caller's mail folder. */
export async function reportTask(project: Project, request: ReportRequest): Promise<Reported> {
  const { summary = "", blocked, reportId } = request;
  checkSize("report", Buffer.byteLength(summary));
  if (blocked && !summary.trim()) refuse(USAGE, "A blocker needs its cause.", 'Add it: --summary "what is in the way"');
  const id = request.id ?? impliedTask(project);
  const { name } = project.actor;
  const onBehalf = may(project, "actForOthers");
  // A worker's report waits while a second file holds the id. Whoever can mend that is told.
  const task = onBehalf ? requireTask(await readLedger(project), id) : await readTask(project, id);
  authorizeReport(project, task);
  if (!isOpen(task) || (task.status === "todo" && !onBehalf)) {
    refuse("wrong-status", `${task.id} is ${task.status}, so it takes no report.`, `See it: team show ${task.id}`);
  }
  if (deliversReport(project, task) && !summary.trim()) {
    refuse(
      USAGE,
      `${task.id} delivers its findings, and there are none.`,
      `Give them: team report ${task.id} --summary "…"`,
    );
  }
  // A worker can do nothing about the owner's checkout, so its report waits instead.
  if (onBehalf) await requireBaseCheckout(project);
  const report: Report = {
    id: reportId ?? timeId(),
    time: timestamp(),
    seat: name,
    status: blocked ? "blocked" : "done",
    ...(await deliveryOf(project, task, request)),
    summary,
  };
  const change = { id: report.id, task: task.id, kind: "report", report, onBehalf } as const;
  defer(project, change);
  await applyDeferredIfPossible(project);
  const after = withDeferred(project, { ...task, branch: report.branch }, [{ ...change, seat: name }]).task;
  return { task: after, report, applied: !listDeferred(project).some(({ id }) => id === report.id) };
}

/** Reports for a program that exited 0 with new commits and made no report. Otherwise it says what was lacking. */
export async function reportCleanExit(project: Project, record: SeatRecord): Promise<string | undefined> {
  const { root } = project;
  const stored = listDeferred(project);
  try {
    const { task, report = readReport(project, task.id) } = withDeferred(
      project,
      await readTask(project, record.task ?? ""),
      stored,
    );
    if (task.status !== "wip" || (report && report.id > record.launch)) return undefined;
    if (deliversReport(project, task)) return "Its findings are what it has to deliver.";
    refuseAny(await worktreeProblems(record));
    const [tip, pinned] = await Promise.all(
      ["HEAD", pinnedRef(task.id)].map((name) => resolveCommit(record.cwd, name)),
    );
    if (!tip || tip === pinned || (await isAncestor(root, tip, baseRef(project)))) return "It made no new commit.";
    const subjects = await gitOptional(root, ["log", "--format=- %s", "--max-count=20", `${baseRef(project)}..${tip}`]);
    await reportTask(project, { id: task.id, summary: `The worker exited 0, with these commits:\n\n${subjects}` });
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}
