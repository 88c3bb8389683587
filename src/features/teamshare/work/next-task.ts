import { findTask, readLedger } from "#core/ledger/ledger.ts";
import { latestReview, mayLand } from "#core/ledger/reviews.ts";
import { isOpen, type Task } from "#core/ledger/task.ts";
import type { Observer, Project } from "#core/project/project.ts";
import { rulesOf } from "#core/review/candidate.ts";
import type { Account } from "../account.ts";
import { byTurn, type RemoteTask } from "../api/shapes.ts";
import { listLinks, notLinked, repositoryOf } from "../links.ts";
import { assignedTasks } from "../sync/lookup.ts";
import { hasEnded, type Mirror, readMirrors } from "../sync/mirrors.ts";
import { stuckKey } from "../sync/outgoing.ts";
import { push } from "../sync/push.ts";

/** Whether an open task can get further without a person. */
export function canGoOn(project: Project, task: Task, mirror: Mirror): boolean {
  const key = stuckKey(project, task);
  if (key) return mirror.reply?.to === key;
  if (!isOpen(task) || task.status === "blocked") return false;
  const review = task.status === "review" ? latestReview(project, task.id) : undefined;
  return review?.verdict !== "HOLD" || mayLand(review) || review.rules !== rulesOf(project, task);
}

/** Looks for a reply first. A task that is not here yet, or has been opened again there, waits for nobody. */
export async function waitsForPerson(account: Account, project: Project, taskId: string): Promise<boolean> {
  const before = readMirrors(project)[taskId];
  if (!before || hasEnded(before)) return false;
  await push(project, account, { taskId, listen: true });
  const mirror = readMirrors(project)[taskId] as Mirror;
  const task = findTask(await readLedger(project), mirror.id);
  return task !== undefined && !canGoOn(project, task, mirror);
}

export async function nextTask(account: Account, observer: Observer, cwd?: string): Promise<string | undefined> {
  const linked = listLinks().map(({ projectId }) => projectId);
  const tasks = (await assignedTasks(account)).sort(byTurn);
  const hasHome = ({ projectId }: RemoteTask): boolean => Boolean(cwd) || linked.includes(projectId);
  for (const { id, projectId } of tasks.filter(hasHome)) {
    if (!(await waitsForPerson(account, await repositoryOf(projectId, observer, cwd), id))) return id;
  }
  const stranger = tasks.find((task) => !hasHome(task));
  if (stranger) throw notLinked(stranger.projectId);
  return undefined;
}
