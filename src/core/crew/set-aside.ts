import type { Task } from "../ledger/task.ts";
import type { Project } from "../project/project.ts";
import { startQueued } from "./place-work.ts";
import { releaseSeat } from "./release.ts";
import { hasLiveAgent, seatOfTask } from "./seat-record.ts";
import { stopSeat } from "./stop.ts";

/** Ends the agent of a task that has left the flow. A blocked one will go on, so its files stay where they are. */
export async function setAside(project: Project, { id, status }: Task): Promise<void> {
  const record = seatOfTask(project, id);
  if (status !== "blocked") await releaseSeat(project, id);
  else if (record && hasLiveAgent(project, record)) await stopSeat(project, record.seat);
  await startQueued(project);
}
