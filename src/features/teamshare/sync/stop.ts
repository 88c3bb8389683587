import { dequeue } from "#core/crew/queue.ts";
import { releaseSeat } from "#core/crew/release.ts";
import { findTask } from "#core/ledger/ledger.ts";
import { isOpen, type Task } from "#core/ledger/task.ts";
import { writeLedger } from "#core/ledger/write.ts";
import type { Project } from "#core/project/project.ts";
import type { Account } from "../account.ts";
import { isFinished, type RemoteTask } from "../api/shapes.ts";
import type { Mirror, Mirrors } from "./mirrors.ts";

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
 * Drops tasks, given as their ids here with the reasons, and ends their workers. A branch stays, and uncommitted files
 * are saved under a ref. A task that is done is left as it is, since its landing has yet to be told.
 */
export async function stopHere(project: Project, mirrors: Mirrors, reasons: Map<string, string>): Promise<void> {
  if (reasons.size === 0) return;
  const ledger = await writeLedger(project, (writer) => {
    for (const [id, why] of reasons) {
      const task = findTask(writer.ledger, id);
      if (task && isOpen(task)) writer.patch(id, { status: "dropped", reason: why + THERE });
    }
    return writer.ledger;
  });
  for (const id of reasons.keys()) {
    dequeue(project, id);
    await releaseSeat(project, id);
  }
  for (const mirror of Object.values(mirrors)) {
    if (reasons.has(mirror.id) && findTask(ledger, mirror.id)?.status !== "done") mirror.gone = true;
  }
}
