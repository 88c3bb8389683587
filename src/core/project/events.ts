import { join } from "node:path";
import { childEnvironment } from "#system/environment.ts";
import { exec } from "#system/exec.ts";
import { listFolder, readBytes, writeJson } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import { errorMessage } from "#system/problems.ts";
import { selfCommand } from "#system/self.ts";
import { timestamp } from "#system/text.ts";
import { HOOKS_FOLDER } from "./ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "./project.ts";
import { teamHome } from "./state-folder.ts";

// Whoever causes an event only stores it. A process of its own runs the hooks, so that none can hold up a command.

export const EVENTS = ["dispatch", "report", "verdict", "landing", "needs-you"] as const;

export type EventName = (typeof EVENTS)[number] | "schedule";

export interface EventFacts {
  /** The same for the same event, whose hooks then run once however often it is announced. */
  id: string;
  task?: { id: string };
  [fact: string]: unknown;
}

/** One script to run on one event. */
export interface HookCall {
  script: string;
  event: EventFacts & { event: EventName };
  /** Set just before the script starts. */
  begun?: boolean;
}

/** What editors and patches leave behind, and what only documents a hook. */
const NOT_A_HOOK = /(~|#|\.(bak|orig|rej|sample|disabled|md))$/i;

export function hookScripts(project: Project): string[] {
  return listFolder(ledgerPath(project, HOOKS_FOLDER))
    .filter((name) => !NOT_A_HOOK.test(name))
    .sort();
}

/** A hook's file is called by its name alone, or has more after a dot: `landing`, `landing.sh`, `landing.2-deploy`. */
export function hooksNamed(project: Project, name: string): string[] {
  return hookScripts(project).filter((script) => `${script}.`.toLowerCase().startsWith(`${name}.`.toLowerCase()));
}

/** Why the system would not find a script's interpreter, where that lies in how the file was saved. */
export function firstLineFault(file: string): string | undefined {
  const start = readBytes(file)?.toString("utf8", 0, 256) ?? "";
  if (start.startsWith("\ufeff#!")) return "has a byte-order mark before its #! line";
  return /^#![^\n]*\r/.test(start) ? "has Windows line ends" : undefined;
}

export function hookQueue(project: Project): string {
  return statePath(project, "hooks", "queue");
}

/** A worker's report can start the runner. Its seat's own variables must not reach a hook, or an agent that one starts. */
function runnerEnvironment({ config, actor }: Project): NodeJS.ProcessEnv {
  const ofSeat = Object.keys(config.agents[actor.name]?.env ?? {}).filter((name) => name !== "PATH" && name !== "HOME");
  return childEnvironment({ ...Object.fromEntries(ofSeat.map((name) => [name, undefined])), TEAM_HOME: teamHome() });
}

/** The shell in between cuts the runner loose from a seat, whose processes are all ended with it. */
export async function startHookRunner(project: Project): Promise<void> {
  const args = ["-c", '"$@" >/dev/null 2>&1 &', "sh", ...selfCommand("run-hooks")];
  await exec("/bin/sh", args, { cwd: project.root, env: runnerEnvironment(project), uninterruptible: true });
}

export async function callHooks(
  project: Project,
  scripts: string[],
  name: EventName,
  facts: EventFacts,
): Promise<void> {
  const event = { event: name, time: timestamp(), project: { name: project.name, root: project.root }, ...facts };
  for (const script of scripts) {
    writeJson(join(hookQueue(project), `${timeId()}.json`), { script, event } satisfies HookCall);
  }
  await startHookRunner(project);
}

/** Has the event's hooks run, if there are any. It never fails, since what it tells of has happened already. */
export async function announce(project: Project, name: EventName, facts: () => EventFacts): Promise<void> {
  try {
    const scripts = hooksNamed(project, name);
    if (scripts.length > 0) await callHooks(project, scripts, name, facts());
  } catch (error) {
    project.observer.notice(`The ${name} hooks could not be started: ${errorMessage(error)}`);
  }
}
