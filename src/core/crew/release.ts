import { resolveCommit, updateRefs } from "#system/git.ts";
import { Refusal } from "#system/problems.ts";
import { readTask } from "../ledger/ledger.ts";
import type { Task } from "../ledger/task.ts";
import type { Project } from "../project/project.ts";
import { endAgent } from "./end-agent.ts";
import { readSeat, type SeatRecord, seatOfTask, withCrewLock, writeSeat } from "./seat-record.ts";
import { isOwnBranch } from "./task-branch.ts";
import { tearDown } from "./teardown.ts";
import { foreignHolder, freeBranch, saveSeatLeftovers } from "./worktree.ts";
import { mendedWorktree } from "./worktree-repair.ts";

/** Ends a seat's agent, saves what it left and gives the seat back. Needs the crew lock. */
export async function vacate(project: Project, record: SeatRecord): Promise<void> {
  await endAgent(project, record.seat);
  const checkout = mendedWorktree(project, record.cwd);
  if (checkout) await saveSeatLeftovers(project, record.seat, checkout);
  await tearDown(project, record);
  writeSeat(project, { ...record, launcher: undefined, released: true });
}

/** Ends a seat's last agent before the next starts. A task that was finished by hand has not had its teardown yet. */
export async function clearSeat(project: Project, seat: string, forTask?: string): Promise<void> {
  const last = readSeat(project, seat);
  if (last?.teardown && !last.released && last.task !== forTask) await vacate(project, last);
  else await endAgent(project, seat);
}

/** Frees a task's seat, unless the task is `wip`. Its conversation is kept for rework. */
export async function releaseSeat(project: Project, id: string): Promise<void> {
  if (!seatOfTask(project, id)) return;
  await withCrewLock(project, async () => {
    const record = seatOfTask(project, id);
    // A task that is gone or unreadable is not `wip`.
    const task = await readTask(project, id).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
    if (record && task?.status !== "wip") await vacate(project, record);
  });
}

/** Deletes the branch that dispatch made for a task, if it is still at that commit and no person has it checked out. */
export async function retireBranch(project: Project, task: Pick<Task, "id" | "branch">, commit: string): Promise<void> {
  const { branch } = task;
  if (!isOwnBranch(task, branch)) return;
  const ref = `refs/heads/${branch}`;
  await releaseSeat(project, task.id);
  await withCrewLock(project, async () => {
    if (seatOfTask(project, task.id) || (await resolveCommit(project.root, ref)) !== commit) return;
    if (await foreignHolder(project, branch)) return;
    await freeBranch(project, branch);
    await updateRefs(project.root, [`delete ${ref} ${commit}`]);
  });
}
