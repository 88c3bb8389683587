import { dequeue } from "#core/crew/queue.ts";
import { releaseSeat } from "#core/crew/release.ts";
import { findTask } from "#core/ledger/ledger.ts";
import { isOpen, type Task } from "#core/ledger/task.ts";
import { writeLedger } from "#core/ledger/write.ts";
import type { Project } from "#core/project/project.ts";
import type { Account } from "../account.ts";
import { isFinished, type RemoteTask } from "../api/shapes.ts";
import type { Mirror } from "./mirrors.ts";

const THERE = " in TeamShare";

/** Why a task is no longer ours to work on, if it is not. */
export function whyGone(
  { userId }: Account,
  mirror: Mirror | undefined,
  remote: RemoteTask | undefined,
): string | undefined {
  if (!remote) return "deleted or out of reach";
  if (isFinished(remote)) return remote.status;
  const assignee = remote.assigneeId ?? null;
  return assignee !== userId && assignee !== mirror?.assigneeId ? "reassigned" : undefined;
}

export function wasStoppedThere({ status, reason }: Task): boolean {
  return status === "dropped" && reason?.endsWith(THERE) === true;
}

/**
 * Drops the task and ends its worker. Its branch stays, and its uncommitted files are saved under a ref. Says false for
 * a task that is done, which is left as it is.
 */
export async function stopHere(project: Project, id: string, why: string): Promise<boolean> {
  const task = await writeLedger(project, (writer) => {
    const found = findTask(writer.ledger, id);
    return found && isOpen(found) ? writer.patch(id, { status: "dropped", reason: why + THERE }) : found;
  });
  dequeue(project, id);
  await releaseSeat(project, id);
  return task?.status !== "done";
}
