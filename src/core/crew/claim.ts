import { refuse, refuseAny } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { unmetDependencies } from "../ledger/dependencies.ts";
import { type Ledger, readLedger, requireTask } from "../ledger/ledger.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { queuedEntry } from "./queue.ts";
import { scopesOverlap } from "./room.ts";
import { readRoom } from "./room-reading.ts";
import { withCrewLock } from "./seat-record.ts";
import { settle } from "./settle.ts";
import { giveToGuest } from "./start-work.ts";

export interface Claimed {
  task: Task;
  /** All that the guest needs in order to do it. */
  prompt: string;
}

function checkFree(project: Project, ledger: Ledger, task: Task): void {
  const { id, status } = task;
  const fix = "Take another: hub_task_list shows those that are ready.";
  const holder = task.agent ?? queuedEntry(project, id)?.seat;
  if (holder && !sameId(holder, project.actor.name)) refuse("taken", `${id} is ${status}, and with ${holder}.`, fix);
  if (status !== "todo") refuse("wrong-status", `${id} is ${status}, and only a todo task can be claimed.`, fix);
  const unmet = some(unmetDependencies(ledger, task));
  const rivals = readRoom(project, ledger).underWay.filter((other) => scopesOverlap(task.scope, other.scope));
  const names = some(rivals.map((other) => other.id));
  refuseAny([
    ...(unmet ? [{ code: "unmet-dependency", message: `${id} depends on ${unmet}.`, fix }] : []),
    ...(names ? [{ code: "scope-overlap", message: `The scope of ${id} overlaps that of ${names}.`, fix }] : []),
  ]);
}

/** A guest takes a task for itself. Of two claims one wins, and the winner may repeat its own. */
export async function claimTask(project: Project, id: string): Promise<Claimed> {
  authorize(project, "claim");
  await requireBaseCheckout(project);
  const seat = project.actor.name;
  return withCrewLock(project, async () => {
    await settle(project);
    const ledger = await readLedger(project);
    const task = requireTask(ledger, id);
    if (task.status !== "wip" || task.agent !== seat) checkFree(project, ledger, task);
    let prompt = "";
    const started = await giveToGuest(project, ledger, task, seat, (text) => {
      prompt = text;
    });
    return { task: started.task, prompt };
  });
}
