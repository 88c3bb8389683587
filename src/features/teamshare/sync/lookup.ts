import type { Account } from "../account.ts";
import { isDenied } from "../api/failure.ts";
import { distinct, type RemoteTask } from "../api/shapes.ts";
import { inboxHints } from "./inbox.ts";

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
