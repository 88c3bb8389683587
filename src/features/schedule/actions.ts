import { send } from "#core/mail/send.ts";
import { callHooks, hookScripts, hooksNamed } from "#core/project/events.ts";
import { HOOKS_FOLDER } from "#core/project/ledger-paths.ts";
import type { Project } from "#core/project/project.ts";
import { timeIdAt } from "#system/ids.ts";
import { problemsOf, refuse } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import type { Schedule } from "./schedules.ts";

// Each action is named after its schedule and the time that it was due, so doing it again changes nothing.

export function requireHooks(project: Project, name: string): string[] {
  const scripts = hooksNamed(project, name);
  if (scripts.length > 0) return scripts;
  const fix = `${didYouMean(name, hookScripts(project))}Put an executable of that name in ${HOOKS_FOLDER}`;
  return refuse("unknown-hook", `There is no hook ${name}.`, fix);
}

export function firingId(name: string, due: number): string {
  return timeIdAt(due, `_${name.replace(/\W/g, "_")}`);
}

async function makeTask(
  project: Project,
  { name, playbook, title, text, file }: Schedule,
  due: number,
): Promise<string> {
  const [day = "", time = ""] = new Date(due).toISOString().replace(/[-:]/g, "").split(/[T.]/);
  const id = `${name}-${day}-${time.replace(/00$/, "")}`;
  const { createTask } = await import("#core/ledger/create-task.ts");
  try {
    await createTask(project, { id, title, playbook, brief: text, briefSource: file });
  } catch (error) {
    if (problemsOf(error)[0]?.code !== "id-taken") throw error;
    // The firing that was killed may not have got as far as the board.
    await (await import("#core/ledger/write.ts")).writeLedger(project, () => {});
  }
  return id;
}

/** Says in a few words what it did. */
export async function act(project: Project, schedule: Schedule, due: number): Promise<string> {
  const { name, to, hook, text = "" } = schedule;
  const id = firingId(name, due);
  if (to) {
    await send(project, { id, to, text, via: `the schedule ${name}` });
    return `wrote to ${to}`;
  }
  if (hook) {
    const facts = { id: `schedule-${id}`, schedule: name, due: new Date(due).toISOString(), text };
    await callHooks(project, requireHooks(project, hook), "schedule", facts);
    return `started the hook ${hook}`;
  }
  return `created ${await makeTask(project, schedule, due)}`;
}
