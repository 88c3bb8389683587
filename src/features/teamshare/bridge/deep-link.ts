import { z } from "zod";
import { refuse } from "#system/problems.ts";
import { knownAgents, onlyAgent, withAccount } from "../account.ts";
import { unlessDenied } from "../api/failure.ts";
import { isFinished } from "../api/shapes.ts";
import { listLinks, notLinked } from "../links.ts";

export interface LinkedTask {
  agentId: string;
  agentName: string;
  taskId: string;
  title: string;
  path: string;
}

/** Any web page can open a link, so all that is taken from one is a task's id. */
function taskIdIn(link: string): string {
  const url = URL.canParse(link) ? new URL(link) : undefined;
  const id =
    url?.protocol === "teamshare:" && url.host === "agent" && url.pathname === "/run" && url.searchParams.get("task");
  return (
    z.guid().safeParse(id).data ??
    refuse(
      "bad-link",
      "That is not a link to a TeamShare task.",
      "Start the task by its id: team teamshare run --task ID",
    )
  );
}

/** Asks TeamShare itself, with our own keys, whether the task is one that would be run here anyway. */
export async function checkLink(link: string): Promise<LinkedTask> {
  const taskId = taskIdIn(link);
  const agents = knownAgents();
  for (const agent of agents.length > 0 ? agents : [onlyAgent()]) {
    const found = await withAccount({ agent }, async ({ api, userId, name, clean }) => {
      const task = await api.task(taskId);
      if (task.assigneeId !== userId || isFinished(task)) return undefined;
      const home = listLinks().find(({ projectId }) => projectId === task.projectId);
      if (!home) throw notLinked(task.projectId);
      return { agentId: agent, agentName: name, taskId, title: clean(task.title), path: home.path };
    }).catch(unlessDenied);
    if (found) return found;
  }
  return refuse(
    "not-ours",
    `${taskId} is not an open task of an agent that is connected here.`,
    "Assign it to one. See them: team teamshare status",
  );
}
