import { readTask } from "../ledger/ledger.ts";
import type { Task } from "../ledger/task.ts";
import { send } from "../mail/send.ts";
import { readGuest } from "../project/guests.ts";
import type { Project } from "../project/project.ts";
import { AUTOMATION } from "../project/seats.ts";
import { startQueued } from "./place-work.ts";
import { releaseSeat } from "./release.ts";
import { hasLiveAgent, seatOfTask } from "./seat-record.ts";
import { stopSeat } from "./stop.ts";

/** A guest cannot be stopped from here, only told. */
async function tellGuest(project: Project, { agent, status: was }: Task, { id, status, reason }: Task): Promise<void> {
  if (was !== "wip" || !agent || !readGuest(project, agent)) return;
  const text = `Stop work on ${id}: it is now ${status}. ${reason ?? ""}`.trim();
  await send({ ...project, actor: AUTOMATION }, { to: agent, task: id, text });
}

/** Ends a task's agent once `change` has taken it out of the flow. A blocked task will go on, so its files stay put. */
export async function setAside(project: Project, id: string, change: () => Promise<Task>): Promise<Task> {
  const before = await readTask(project, id);
  const task = await change();
  const record = seatOfTask(project, task.id);
  if (task.status !== "blocked") await releaseSeat(project, task.id);
  else if (record && hasLiveAgent(project, record)) await stopSeat(project, record.seat);
  await tellGuest(project, before, task);
  await startQueued(project);
  return task;
}
