import { readBrief } from "#core/ledger/brief.ts";
import { readTask } from "#core/ledger/ledger.ts";
import type { Task } from "#core/ledger/task.ts";
import { sameId } from "#core/ledger/task-id.ts";
import { readThread, type ThreadEntry } from "#core/ledger/threads.ts";
import { listDeferred } from "#core/mail/deferred.ts";
import { addNote } from "#core/mail/notes.ts";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import { quotedSubtasks } from "./sync/brief.ts";

// A change to a subtask is a note in the task's thread. So a worker needs no key and no network to make one.

export interface Step {
  title: string;
  done: boolean;
}

export function stepOf({ kind, text }: ThreadEntry): Step | undefined {
  const [, mark, title] = (kind === "note" && /^Subtask \[([ x])\] (.+)$/.exec(text)) || [];
  return title ? { title, done: mark === "x" } : undefined;
}

export function sameTitle(a: string, b: string): boolean {
  return oneLine(a).toLowerCase() === oneLine(b).toLowerCase();
}

/** Those that came with the brief, then those added here. */
export function listSteps(project: Project, task: Task): Step[] {
  const steps = quotedSubtasks(readBrief(project, task));
  const stored = listDeferred(project).flatMap((change) =>
    change.kind === "thread" && sameId(change.task, task.id) ? change.entry : [],
  );
  for (const step of [...readThread(project, task.id), ...stored].flatMap((entry) => stepOf(entry) ?? [])) {
    const known = steps.find(({ title }) => sameTitle(title, step.title));
    if (known) known.done = step.done;
    else steps.push(step);
  }
  return steps;
}

/** The task named, or else the one that the caller was launched for. */
export function ownTask(project: Project, id = project.actor.task): Promise<Task> {
  return readTask(project, id ?? refuse(USAGE, "No task is named.", "Name it with --task ID."));
}

async function record(project: Project, task: Task, { title, done }: Step): Promise<Step[]> {
  if (task.agent !== project.actor.name) authorize(project, "actForOthers");
  await addNote(project, task.id, `Subtask [${done ? "x" : " "}] ${title}`);
  return listSteps(project, task);
}

export async function addStep(project: Project, task: Task, typed: string): Promise<Step[]> {
  const title = oneLine(typed);
  if (title.length < 2 || title.length > 120) {
    refuse(USAGE, "A subtask's title has 2 to 120 characters.", `Put the detail in a note: team note ${task.id} "…"`);
  }
  const steps = listSteps(project, task);
  return steps.some((step) => sameTitle(step.title, title)) ? steps : record(project, task, { title, done: false });
}

/** `which` is its title, or its number in the list. */
export async function tickStep(project: Project, task: Task, which: string, done = true): Promise<Step[]> {
  const steps = listSteps(project, task);
  const step =
    steps.find(({ title }) => sameTitle(title, which)) ??
    steps[Number(which) - 1] ??
    refuse(
      "unknown-subtask",
      `${task.id} has no subtask ${which}.`,
      `See them: team teamshare subtask list --task ${task.id}`,
    );
  return step.done === done ? steps : record(project, task, { ...step, done });
}

export function stepLines(steps: Step[]): string {
  return steps.map(({ title, done }, at) => `${at + 1}. [${done ? "x" : " "}] ${title}`).join("\n") || "No subtasks.";
}
