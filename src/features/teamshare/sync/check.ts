import { join } from "node:path";
import { readTask } from "#core/ledger/ledger.ts";
import type { Objection } from "#core/ledger/outside.ts";
import type { Task } from "#core/ledger/task.ts";
import { lockPath, type Project, statePath } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { listFolder, makeFolder, readJson, removeFile, writeJson } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { lockHolder, tryLock } from "#system/lock.ts";
import { type Problem, problemsOf } from "#system/problems.ts";
import { waitFor } from "#system/watch.ts";
import { type Account, knownAgents, withAccount } from "../account.ts";
import { unlessDenied } from "../api/failure.ts";
import { isFinished } from "../api/shapes.ts";
import { parseRemote, readMirrors, withMirrors } from "./mirrors.ts";
import { refreshTask } from "./pull.ts";
import { stopHere, wasStoppedThere } from "./stop.ts";

// A task is looked up just before it starts and just before it lands, whichever command does that. A run may have a key
// that is stored nowhere and given to no child, so while a run follows the task, the question is left on its desk.

interface Inquiry {
  /** Also reads its comments and subtasks again. */
  whole: boolean;
  /** The answer: why TeamShare could not be asked, if it could not. */
  problems?: Problem[];
}

function deskOf(project: Project, taskId: string): { folder: string; lock: string } {
  return { folder: statePath(project, "teamshare", "inquiries"), lock: lockPath(project, `teamshare-${taskId}`) };
}

export function openDesk(
  project: Project,
  account: Account,
  taskId: string,
): { folder: string; serve(): Promise<void>; close(): void } {
  const { folder, lock } = deskOf(project, taskId);
  makeFolder(folder);
  const release = tryLock(lock);
  const serve = async (): Promise<void> => {
    for (const name of listFolder(folder).filter((file) => file.startsWith(taskId))) {
      const inquiry = readJson<Inquiry>(join(folder, name));
      if (!inquiry || inquiry.problems) continue;
      const problems = await refreshTask(project, account, taskId, inquiry.whole).then(() => [], problemsOf);
      writeJson(join(folder, name), { ...inquiry, problems }, { durable: false });
    }
  };
  return { folder, serve, close: () => release?.() };
}

/** Undefined where no run follows the task. */
async function askRun(project: Project, taskId: string, whole: boolean): Promise<Problem[] | undefined> {
  const { folder, lock } = deskOf(project, taskId);
  if (!lockHolder(lock)) return undefined;
  const file = join(folder, `${taskId}-${nonce()}.json`);
  writeJson(file, { whole } satisfies Inquiry, { durable: false });
  const answer = (): Problem[] | null | undefined =>
    readJson<Inquiry>(file)?.problems ?? (lockHolder(lock) ? undefined : null);
  return (await waitFor(answer, { folders: () => [folder] }).finally(() => removeFile(file))) ?? undefined;
}

/** Where no agent is connected, there is nobody to ask. */
async function askTeamShare(project: Project, task: Task, taskId: string, whole: boolean): Promise<void> {
  const [mirror, agents] = [readMirrors(project)[taskId], knownAgents()];
  if (mirror && agents.includes(mirror.agentId)) {
    return withAccount({ agent: mirror.agentId }, (account) => refreshTask(project, account, taskId, whole));
  }
  // Another clone's agent may have pulled it, so whose it is says nothing.
  for (const agent of mirror?.gone ? [] : agents) {
    const remote = await withAccount({ agent }, ({ api }) => api.task(taskId)).catch(unlessDenied);
    if (remote && isFinished(remote))
      return withMirrors(project, ({ mirrors }) => stopHere(project, mirrors, new Map([[task.id, remote.status]])));
  }
}

async function objectionsTo(project: Project, task: Task): Promise<Problem[]> {
  const { taskId } = parseRemote(task) ?? {};
  if (!taskId) return [];
  const whole = task.status !== "review";
  const problems =
    (await askRun(project, taskId, whole)) ??
    (await askTeamShare(project, task, taskId, whole).then(() => [], problemsOf));
  const now = await readTask(project, task.id);
  if (wasStoppedThere(now)) {
    const fix = `Its work is kept. To go on with it all the same: team set ${task.id} --status ${task.status}`;
    return [{ code: "not-ours", message: `${task.id} is dropped, since it was ${now.reason}.`, fix }];
  }
  const message = `TeamShare could not be asked whether ${task.id} is still wanted.`;
  return problems.map((problem) => ({ ...problem, message: `${message}\n${problem.message}` }));
}

export async function checkTasks(project: Project, ids: string[]): Promise<Objection[]> {
  authorize(project, "dispatch");
  const objections: Objection[] = [];
  for (const id of ids) {
    const problems = await objectionsTo(project, await readTask(project, id));
    objections.push(...problems.map((problem) => ({ ...problem, task: id })));
  }
  return objections;
}
