import { readLedger } from "#core/ledger/ledger.ts";
import { isOpen } from "#core/ledger/task.ts";
import type { Project } from "#core/project/project.ts";
import type { Account } from "../account.ts";
import { isDenied, unlessDenied } from "../api/failure.ts";
import { distinct, isFinished, type RemoteTask } from "../api/shapes.ts";
import { type Adopted, adopt, stampOf } from "./adopt.ts";
import { inboxHints } from "./inbox.ts";
import { type Mirrors, pulledTasks, withMirrors } from "./mirrors.ts";
import { stopHere, whyGone } from "./stop.ts";

export interface Pulled extends Adopted {
  stopped: string[];
}

export interface PullOptions {
  /** Fetches comments and subtasks only for tasks that the list shows as changed. */
  quick?: boolean;
}

const WORKABLE = ["open", "in_progress"];

/**
 * Undefined for a task that TeamShare itself says is not there. A 403 may be about the key and not the task, so it counts
 * only for a caller that has just seen the key work.
 */
export async function taskIfThere({ api }: Account, id: string, keyWorks = false): Promise<RemoteTask | undefined> {
  try {
    return await api.task(id);
  } catch (error) {
    if (isDenied(error) && error.remoteCode && (error.status === 404 || (error.status === 403 && keyWorks)))
      return undefined;
    throw error;
  }
}

export async function assignedTasks(account: Account): Promise<RemoteTask[]> {
  const { api, userId } = account;
  try {
    return distinct((await Promise.all(WORKABLE.map((status) => api.tasks({ assigneeId: userId, status })))).flat());
  } catch (error) {
    const hints = isDenied(error) ? await inboxHints(account) : undefined;
    if (!hints) throw error;
    const tasks = await Promise.all(hints.map((id) => taskIfThere(account, id, true)));
    return tasks.filter((task): task is RemoteTask => task?.assigneeId === userId && WORKABLE.includes(task.status));
  }
}

/** A task that is missing from the list may only have moved on to review, so each is asked about before it is stopped. */
async function checkUnlisted(
  project: Project,
  account: Account,
  mirrors: Mirrors,
  listed: RemoteTask[],
): Promise<{ ours: RemoteTask[]; stopped: string[] }> {
  const seen = new Set(listed.map(({ id }) => id));
  const pulled = pulledTasks(await readLedger(project));
  const unlisted = [...pulled].filter(([taskId, task]) => {
    const mirror = mirrors[taskId];
    return !seen.has(taskId) && isOpen(task) && (mirror?.agentId ?? account.agentId) === account.agentId;
  });
  const remotes = await Promise.all(unlisted.map(([taskId]) => taskIfThere(account, taskId, true)));
  const result = { ours: [] as RemoteTask[], stopped: [] as string[] };
  for (const [at, [taskId, { id }]] of unlisted.entries()) {
    const [remote, mirror] = [remotes[at], mirrors[taskId]];
    // With no mirror the state folder was lost, and only a task of our own can be judged.
    if (!mirror && remote?.assigneeId !== account.userId) continue;
    const why = whyGone(account, mirror, remote);
    if (why) {
      await stopHere(project, id, why);
      if (mirror) mirror.gone = true;
      result.stopped.push(id);
    } else if (remote) result.ours.push(remote);
  }
  // What landed while the state folder was lost may still wait in review there.
  const isUntold = (taskId: string): boolean => pulled.get(taskId)?.status === "done" && !mirrors[taskId];
  if ([...pulled.keys()].some(isUntold)) {
    const inReview = await account.api.tasks({ assigneeId: account.userId, status: "in_review" }).catch(unlessDenied);
    result.ours.push(...(inReview ?? []).filter(({ id }) => isUntold(id)));
  }
  return result;
}

/** Brings one repository up to date with the agent's open tasks in the projects that are linked to it. */
export function pullInto(
  project: Project,
  account: Account,
  listed: RemoteTask[],
  { quick }: PullOptions = {},
): Promise<Pulled> {
  return withMirrors(project, async (mirrors) => {
    const { ours, stopped } = await checkUnlisted(project, account, mirrors, listed);
    const wanted: RemoteTask[] = [];
    for (const task of [...listed, ...ours]) {
      const mirror = mirrors[task.id];
      if (mirror?.gone || mirror?.status === "resolved") {
        // The list was read before our turn came, so it may be from before the task's end.
        const now = await taskIfThere(account, task.id, true);
        if (now?.assigneeId === account.userId && !isFinished(now)) wanted.push(now);
      } else if (!quick || mirror?.stamp !== stampOf(task)) wanted.push(task);
    }
    return { ...(await adopt(project, account, mirrors, wanted)), stopped };
  });
}

/** Brings in what has happened to one pulled task. */
export function refreshTask(project: Project, account: Account, taskId: string): Promise<void> {
  return withMirrors(project, async (mirrors) => {
    const mirror = mirrors[taskId];
    if (!mirror || mirror.gone || mirror.status === "resolved") return;
    const remote = await taskIfThere(account, taskId);
    const why = whyGone(account, mirror, remote);
    if (why) mirror.gone = (await stopHere(project, mirror.id, why)) || undefined;
    else if (remote && mirror.stamp !== stampOf(remote)) await adopt(project, account, mirrors, [remote]);
  });
}
