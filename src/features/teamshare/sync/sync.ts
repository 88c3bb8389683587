import type { Observer, Project } from "#core/project/project.ts";
import { type Problem, Refusal } from "#system/problems.ts";
import type { Account } from "../account.ts";
import { isOutage } from "../api/failure.ts";
import { listLinks, notLinked, repositoryOf } from "../links.ts";
import { assignedTasks } from "./lookup.ts";
import { type Pulled, type PullOptions, pullInto } from "./pull.ts";
import { type Pushed, push } from "./push.ts";

export interface Synced {
  repositories: (Omit<Pulled & Pushed, "problems"> & { project: Project; projectIds: string[] })[];
  /** Why tasks of other projects were left there. */
  unlinked: Problem[];
  problems: Problem[];
}

export interface SyncOptions extends PullOptions {
  /** Only this TeamShare project. */
  project?: string;
}

/** Pulls into every linked repository, and sends what waits there. One repository's trouble holds up no other. */
export async function sync(account: Account, observer: Observer, options: SyncOptions = {}): Promise<Synced> {
  const all = listLinks();
  const links = all.filter(({ projectId }) => projectId === (options.project ?? projectId));
  if (options.project && links.length === 0) throw notLinked(options.project);
  const tasks = await assignedTasks(account);
  const strangers = new Set(options.project ? [] : tasks.map((task) => task.projectId));
  for (const { projectId } of all) strangers.delete(projectId);
  const result: Synced = {
    repositories: [],
    unlinked: [...strangers].flatMap((id) => notLinked(id).problems),
    problems: [],
  };
  for (const path of new Set(links.map((link) => link.path))) {
    const projectIds = links.filter((link) => link.path === path).map((link) => link.projectId);
    try {
      const project = await repositoryOf(projectIds[0] as string, observer);
      const listed = tasks.filter((task) => projectIds.includes(task.projectId));
      const { problems, ...pulled } = await pullInto(project, account, listed, options);
      const { problems: refused, ...pushed } = await push(project, account, { listen: true });
      result.repositories.push({ project, projectIds, ...pulled, ...pushed });
      result.problems.push(...problems, ...refused);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      result.problems.push(...error.problems);
      if (isOutage(error)) break;
    }
  }
  return result;
}
