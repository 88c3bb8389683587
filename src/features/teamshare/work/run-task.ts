import { resume as resumeWorker } from "#core/crew/resume.ts";
import { rework } from "#core/crew/rework.ts";
import { readWork, updateWork } from "#core/crew/work-record.ts";
import { readTask } from "#core/ledger/ledger.ts";
import { latestReview, type Review } from "#core/ledger/reviews.ts";
import { isOpen, type Task } from "#core/ledger/task.ts";
import { sameId } from "#core/ledger/task-id.ts";
import { openQuestions } from "#core/mail/send.ts";
import type { Need } from "#core/overview/need.ts";
import type { Observer, Project } from "#core/project/project.ts";
import type { EngineEvent } from "#features/pulse/events.ts";
import { runTasks } from "#features/pulse/run.ts";
import { type Problem, refuse, refuseAny } from "#system/problems.ts";
import { waitFor } from "#system/watch.ts";
import type { Account } from "../account.ts";
import { isFinished, type RemoteTask } from "../api/shapes.ts";
import { repositoryOf } from "../links.ts";
import { askTimeoutMs } from "../settings.ts";
import { adopt } from "../sync/adopt.ts";
import { type Mirror, readMirrors, withMirrors } from "../sync/mirrors.ts";
import { stuckKey } from "../sync/outgoing.ts";
import { push } from "../sync/push.ts";
import { stopHere, whyGone } from "../sync/stop.ts";
import { type ChoiceOptions, checkModel, chosenHarness, wishOf } from "./choice.ts";
import { follow, ledgerFolders } from "./follow.ts";

export interface RunOptions extends ChoiceOptions {
  cwd?: string;
  /** False leaves out the closing comment. */
  report?: boolean;
  /** A task that is stuck goes back to its worker, though nobody has replied. */
  resume?: boolean;
  /** The build queue gives it to us, whoever it is assigned to. */
  queued?: boolean;
  observer: Observer;
  onEvent?: (event: EngineEvent) => void;
}

export interface Worked {
  project: Project;
  task: Task;
  taskId: string;
  /** It was only pulled, for a person to work on. */
  manual?: boolean;
  review?: Review;
  needs: Need[];
  /** Updates that TeamShare still lacks, and why. */
  waiting: number;
  problems: Problem[];
}

/** Brings the task into the ledger, if it is ours to work on. */
function takeIn(project: Project, account: Account, remote: RemoteTask, options: RunOptions): Promise<Mirror> {
  return withMirrors(project, async ({ mirrors }) => {
    const known = mirrors[remote.id];
    const taken =
      remote.assigneeId &&
      remote.assigneeId !== account.userId &&
      !options.queued &&
      (!known || known.gone || whyGone(account, known, remote));
    if (known?.status === "resolved" && isFinished(remote)) return known;
    if (isFinished(remote) || taken) {
      const why = whyGone(account, known, remote) ?? "reassigned";
      if (known?.agentId === account.agentId) await stopHere(project, mirrors, new Map([[known.id, why]]));
      const state = isFinished(remote) ? remote.status : "assigned to someone else";
      refuse(
        "not-ours",
        `The task ${remote.id} is ${state} in TeamShare.`,
        `Open it there and assign it to ${account.name}, or take the next one: team teamshare run`,
      );
    }
    refuseAny((await adopt(project, account, mirrors, [remote])).problems);
    const mirror = mirrors[remote.id] as Mirror;
    if (options.queued) mirror.queued = true;
    if (options.report === false) mirror.silent = true;
    return mirror;
  });
}

/** A stuck task goes back with the reply that it got. */
async function unstick(project: Project, task: Task, taskId: string, resume: boolean | undefined): Promise<void> {
  const key = stuckKey(project, task);
  const { reply } = readMirrors(project)[taskId] as Mirror;
  if (key && (reply?.to === key || resume)) {
    await rework(project, { id: task.id, text: reply?.to === key ? reply.text : "Go on from where you stopped." });
  } else if (resume && task.status === "wip") await resumeWorker(project, task.id);
}

/** The engine stops at a worker's question. Says whether there was one, and whether it got its answer in time. */
async function wasAnswered(project: Project, id: string): Promise<boolean> {
  const waits = async (): Promise<boolean> =>
    openQuestions(project).some(({ task = "" }) => sameId(task, id)) && (await readTask(project, id)).status === "wip";
  if (!(await waits())) return false;
  const finish = project.observer.step("Waiting for an answer");
  const watch = { folders: () => ledgerFolders(project), timeoutMs: askTimeoutMs() };
  return (await waitFor(async () => ((await waits()) ? undefined : true), watch).finally(finish)) === true;
}

/** Takes one TeamShare task as far as it can go without a person. The caller holds the agent's lock. */
export async function runTask(account: Account, taskId: string, options: RunOptions): Promise<Worked> {
  const remote = await account.api.task(taskId);
  const project = await repositoryOf(remote.projectId, options.observer, options.cwd);
  const manual = chosenHarness(options) === "none";
  if (options.resume && !readMirrors(project)[taskId]) {
    refuse(
      "not-started",
      `The task ${taskId} has not been begun here.`,
      `Begin it: team teamshare run --task ${taskId}`,
    );
  }
  const { id } = await takeIn(project, account, remote, options);
  await push(project, account, { taskId, listen: true });
  const task = await readTask(project, id);
  let needs: Need[] = [];
  if (!manual && isOpen(task)) {
    const agent = wishOf(account, options, task.status === "todo" ? undefined : readWork(project, id).agent);
    if (task.status !== "review") checkModel(project, agent);
    updateWork(project, id, { agent });
    const stopFollowing = follow(project, account, taskId);
    try {
      await unstick(project, task, taskId, options.resume);
      do ({ needs } = await runTasks(project, { ids: [id], wait: true, onEvent: options.onEvent }));
      while (await wasAnswered(project, id));
    } finally {
      await stopFollowing();
      // A choice that never took effect must not bind whoever dispatches the task next.
      if ((await readTask(project, id)).status === "todo") updateWork(project, id, { agent: undefined });
    }
  }
  const { waiting, problems } = await push(project, account, { taskId });
  return {
    project,
    taskId,
    task: await readTask(project, id),
    manual,
    review: latestReview(project, id),
    needs,
    waiting,
    problems,
  };
}
