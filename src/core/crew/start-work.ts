import { remove, writeAtomic } from "#system/files.ts";
import { isAncestor } from "#system/git.ts";
import { timeId } from "#system/ids.ts";
import { refuse } from "#system/problems.ts";
import { acceptanceScript } from "../ledger/acceptance.ts";
import { readBrief, readTaskText } from "../ledger/brief.ts";
import { type Ledger, readTask, requireTask } from "../ledger/ledger.ts";
import type { Task, TaskPatch } from "../ledger/task.ts";
import { writeLedger } from "../ledger/write.ts";
import { send } from "../mail/send.ts";
import { requirePlaybook } from "../project/playbooks.ts";
import type { Project } from "../project/project.ts";
import { launch, seatConfig } from "./launch.ts";
import { reworkMessage, workPrompt } from "./prompt.ts";
import { dequeue } from "./queue.ts";
import { clearSeat, vacate } from "./release.ts";
import type { Place } from "./room.ts";
import { isRunning, readRun, type SeatRecord, seatOfTask, writeSeat } from "./seat-record.ts";
import { planBranch } from "./task-branch.ts";
import { briefCopy, conversationFile, readWork, resumableSession, updateWork } from "./work-record.ts";
import { foreignHolder, prepareWorktree } from "./worktree.ts";

// The three ways in which a task reaches an agent. Each needs the crew lock.

export interface Started {
  task: Task;
  /** A guest has no worktree here. */
  seat: { name: string; worktree: string | null; model?: string };
  /** The base's tip. */
  base: string;
  via: "launch" | "mail";
}

/** Other commands write the ledger without the crew lock, so the task may have moved on since it was read. */
function patchUnchanged(project: Project, task: Task, patch: TaskPatch): Promise<Task> {
  return writeLedger(project, (writer) => {
    const { status } = requireTask(writer.ledger, task.id);
    if (status === task.status) return writer.patch(task.id, patch);
    return refuse("changed-meanwhile", `${task.id} has just become ${status}.`, `See it: team show ${task.id}`);
  });
}

async function markStarted(project: Project, task: Task, agent: string, branch?: string): Promise<Task> {
  const isMarked = (known: Task): boolean =>
    known.status === "wip" && known.agent === agent && (!branch || known.branch === branch) && !known.reason;
  // So it is on most reworks and resumes, and then the ledger need not be read whole and written.
  if (isMarked(task) && isMarked(await readTask(project, task.id))) return task;
  return patchUnchanged(project, task, { status: "wip", agent, branch, reason: null });
}

/** A `todo` task has a new conversation and all of its rounds. */
function forgetAttempts(project: Project, task: Task, seat: string): void {
  remove(conversationFile(project, { seat, task: task.id }));
  updateWork(project, task.id, { rounds: [], feedback: undefined });
}

export async function launchWork(project: Project, ledger: Ledger, task: Task, place: Place): Promise<Started> {
  const { seat } = place;
  const playbook = requirePlaybook(project, task);
  const config = seatConfig(project, seat, task);
  const { harness } = config;
  // The place's model is named as the playbook's harness knows it, or else the seat's own.
  const placed = harness === (playbook.harness ?? seatConfig(project, seat).harness) ? place.model : undefined;
  const model = readWork(project, task.id).agent?.model ?? placed ?? config.model;
  const brief = readBrief(project, task);
  const acceptance = acceptanceScript(brief);
  const previous = seatOfTask(project, task.id);
  if (previous && previous.seat !== seat) await vacate(project, previous);
  await clearSeat(project, seat, task.id);

  const { branch, commit, base } = await planBranch(project, ledger, task);
  const holder = await foreignHolder(project, branch);
  if (holder) refuse("branch-in-use", `${branch} is checked out in ${holder}.`, "There, run: git switch --detach");
  const worktree = await prepareWorktree(project, seat, { branch, commit });

  if (task.status === "todo") forgetAttempts(project, task, seat);
  updateWork(project, task.id, { seat, harness, model, base });
  writeAtomic(briefCopy(project, task.id), readTaskText(project, task), { durable: false });
  const begun =
    readWork(project, task.id).feedback || (commit !== base && !(await isAncestor(project.root, commit, base)));
  const assignment = { seat, purpose: "work", task: task.id, branch, cwd: worktree, model } as const;
  const request = {
    ...assignment,
    config,
    teardown: playbook.teardown,
    prompt: workPrompt(project, { task, brief, acceptance, seat, branch, worktree }),
    checks: [...[...project.config.gates, ...playbook.gates].map((gate) => gate.run), acceptance].filter(Boolean),
    resume: resumableSession(project, assignment, harness),
    setup: begun ? "optional" : "required",
  } as const;

  let started: Task | undefined;
  try {
    await launch(project, request, async () => {
      started = await markStarted(project, task, seat, branch);
      dequeue(project, task.id);
    });
  } catch (error) {
    const { status, agent, reason = null } = task;
    if (started) await patchUnchanged(project, started, { status, agent, branch: task.branch, reason });
    throw error;
  }
  return { task: started as Task, seat: { name: seat, worktree, model }, base, via: "launch" };
}

/** The task's agent, if it is still open and takes messages. */
export function listeningAgent(project: Project, task: Task): SeatRecord | undefined {
  const record = seatOfTask(project, task.id);
  if (!record || record.branch !== task.branch) return undefined;
  const run = readRun(project, record);
  return run.interactive && isRunning(record, run) ? record : undefined;
}

export async function messageAgent(project: Project, ledger: Ledger, task: Task, record: SeatRecord): Promise<Started> {
  const { seat, cwd, model, reworkMail = [] } = record;
  const { base } = await planBranch(project, ledger, task);
  const started = await markStarted(project, task, seat);
  const id = timeId();
  updateWork(project, task.id, { base });
  writeSeat(project, { ...record, reworkMail: [...reworkMail, id] });
  const text = reworkMessage(task, readWork(project, task.id).feedback, false);
  await send(project, { id, to: seat, task: task.id, text });
  dequeue(project, task.id);
  return { task: started, seat: { name: seat, worktree: cwd, model }, base, via: "mail" };
}

/** For a seat that does not run on this machine. `tell` gets the task's prompt before the task is marked as started. */
export async function giveToGuest(
  project: Project,
  ledger: Ledger,
  task: Task,
  seat: string,
  tell: (prompt: string) => unknown,
): Promise<Started> {
  const previous = seatOfTask(project, task.id);
  if (previous) await vacate(project, previous);
  const { branch, base } = await planBranch(project, ledger, task);
  if (task.status === "todo") forgetAttempts(project, task, seat);
  updateWork(project, task.id, { seat: undefined, base });
  const brief = readBrief(project, task);
  await tell(workPrompt(project, { task, brief, acceptance: acceptanceScript(brief), seat, branch }));
  const started = await markStarted(project, task, seat);
  dequeue(project, task.id);
  return { task: started, seat: { name: seat, worktree: null }, base, via: "mail" };
}

export function mailWork(project: Project, ledger: Ledger, task: Task, seat: string): Promise<Started> {
  return giveToGuest(project, ledger, task, seat, (prompt) => {
    const hasPrompt = task.status !== "todo" && task.agent === seat;
    const text = hasPrompt ? reworkMessage(task, readWork(project, task.id).feedback, true) : prompt;
    return send(project, { to: seat, task: task.id, text });
  });
}
