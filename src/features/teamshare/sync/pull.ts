import { findTask, type Ledger } from "#core/ledger/ledger.ts";
import { isOpen } from "#core/ledger/task.ts";
import type { Project } from "#core/project/project.ts";
import type { Account } from "../account.ts";
import { unlessDenied } from "../api/failure.ts";
import { byTurn, isFinished, type RemoteTask } from "../api/shapes.ts";
import { type Adopted, adopt, stampOf } from "./adopt.ts";
import { taskIfThere } from "./lookup.ts";
import { type Held, hasEnded, type Mirrors, pulledTasks, withMirrors } from "./mirrors.ts";
import { stopHere, whyGone } from "./stop.ts";

export interface Pulled extends Adopted {
  stopped: string[];
}

export interface PullOptions {
  /** Reads no task again that the list shows as unchanged. */
  quick?: boolean;
}

/** A list shows neither a new comment nor a ticked subtask, and looking costs two requests a task. */
const MOST_READ_AGAIN = 50;

/** A task that is missing from the list may only have moved on to review, so each is asked about before it is stopped. */
async function checkUnlisted(
  account: Account,
  mirrors: Mirrors,
  ledger: Ledger,
  listed: RemoteTask[],
): Promise<{ ours: RemoteTask[]; gone: Map<string, string> }> {
  const seen = new Set(listed.map(({ id }) => id));
  const pulled = pulledTasks(ledger, mirrors);
  const unlisted = [...pulled].filter(([taskId, task]) => {
    const mirror = mirrors[taskId];
    return !seen.has(taskId) && isOpen(task) && (mirror?.agentId ?? account.agentId) === account.agentId;
  });
  // What landed while the state folder was lost may still wait in review there.
  const isUntold = (taskId: string): boolean => pulled.get(taskId)?.status === "done" && !mirrors[taskId];
  const inReview =
    unlisted.length > 0 || [...pulled.keys()].some(isUntold)
      ? ((await account.api.tasks({ assigneeId: account.userId, status: "in_review" }).catch(unlessDenied)) ?? [])
      : [];
  const reviewed = new Map(inReview.map((task) => [task.id, task]));
  const remotes = await Promise.all(
    unlisted.map(([taskId]) => reviewed.get(taskId) ?? taskIfThere(account, taskId, true)),
  );
  const [ours, gone] = [inReview.filter(({ id }) => isUntold(id)), new Map<string, string>()];
  for (const [at, [taskId, { id }]] of unlisted.entries()) {
    const [remote, mirror] = [remotes[at], mirrors[taskId]];
    // With no mirror the state folder was lost, and only a task of our own can be judged.
    if (!mirror && remote?.assigneeId !== account.userId) continue;
    const why = whyGone(account, mirror, remote);
    if (why) gone.set(id, why);
    else if (remote) ours.push(remote);
  }
  return { ours, gone };
}

/** Brings one repository up to date with the agent's open tasks in the projects that are linked to it. */
export function pullInto(
  project: Project,
  account: Account,
  listed: RemoteTask[],
  { quick }: PullOptions = {},
): Promise<Pulled> {
  return withMirrors(project, async ({ mirrors, ledger }) => {
    const { ours, gone } = await checkUnlisted(account, mirrors, ledger, listed);
    await stopHere(project, mirrors, gone);
    const wanted: RemoteTask[] = [];
    const unchanged: RemoteTask[] = [];
    for (const task of [...listed, ...ours]) {
      const mirror = mirrors[task.id];
      if (mirror && hasEnded(mirror)) {
        // The list was read before our turn came, so it may be from before the task's end.
        const now = await taskIfThere(account, task.id, true);
        if (now?.assigneeId === account.userId && !isFinished(now)) wanted.push(now);
      } else if (mirror?.stamp === stampOf(task) && findTask(ledger, mirror.id)) unchanged.push(task);
      else wanted.push(task);
    }
    const waiting = ({ status }: RemoteTask): number => Number(status === "open");
    if (!quick)
      wanted.push(...unchanged.sort((a, b) => waiting(a) - waiting(b) || byTurn(a, b)).slice(0, MOST_READ_AGAIN));
    return { ...(await adopt(project, account, mirrors, wanted)), stopped: [...gone.keys()] };
  });
}

/** Brings in what has happened to one pulled task. `whole` reads it again though it shows no change. */
export function refreshTask(project: Project, account: Account, taskId: string, whole = false): Promise<void> {
  const refresh = async ({ mirrors }: Held): Promise<void> => {
    const mirror = mirrors[taskId];
    if (!mirror || hasEnded(mirror)) return;
    const remote = await taskIfThere(account, taskId);
    const why = whyGone(account, mirror, remote);
    if (why) await stopHere(project, mirrors, new Map([[mirror.id, why]]));
    else if (remote && (whole || mirror.stamp !== stampOf(remote))) await adopt(project, account, mirrors, [remote]);
  };
  return withMirrors(project, refresh, taskId);
}
