import { dirname } from "node:path";
import { engineLock, type Presence, presenceOf } from "#core/overview/engine-state.ts";
import { type Project, statePath } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { startInBackground } from "#system/background.ts";
import { readTail } from "#system/files.ts";
import { lockHolder } from "#system/lock.ts";
import { refuse } from "#system/problems.ts";
import { endTree } from "#system/process-tree.ts";
import { MINUTE } from "#system/time.ts";
import { waitFor } from "#system/watch.ts";
import { engineEnvironment, engineMark } from "./job.ts";

const START_TIMEOUT_MS = MINUTE;

export function pulseLog(project: Project): string {
  return statePath(project, "logs", "pulse.log");
}

export function lastLogLines(project: Project, lines: number): string[] {
  return readTail(pulseLog(project), 16_000).split("\n").filter(Boolean).slice(-lines);
}

/** Starts a pulse in a session of its own, with no tie to the caller's terminal, seat or tmux. */
export async function spawnPulse(project: Project): Promise<Presence> {
  const env = engineEnvironment(engineMark(project, "pulse"));
  const child = startInBackground(["pulse-loop"], { cwd: project.root, env, log: pulseLog(project) });
  let ended = false;
  for (const event of ["error", "exit"]) child.on(event, () => (ended = true));
  const isSettled = (): true | undefined => (ended || presenceOf(project, "pulse").running ? true : undefined);
  const folders = (): string[] => [dirname(engineLock(project, "pulse"))];
  await waitFor(isSettled, { folders, pollMs: 50, timeoutMs: START_TIMEOUT_MS });
  const pulse = presenceOf(project, "pulse");
  if (pulse.running) return pulse;
  return refuse("not-started", `The pulse did not start:\n${lastLogLines(project, 5).join("\n")}`, "Run: team doctor");
}

export async function startPulse(project: Project): Promise<Presence & { started: boolean }> {
  authorize(project, "dispatch");
  const pulse = presenceOf(project, "pulse");
  return pulse.running ? { ...pulse, started: false } : { ...(await spawnPulse(project)), started: true };
}

/** Ends the pulse and any review of its own. Workers and the PM go on. Says whether it ran. */
export async function stopPulse(project: Project): Promise<boolean> {
  authorize(project, "dispatch");
  const root = lockHolder(engineLock(project, "pulse"));
  await endTree({ root, mark: engineMark(project, "pulse") });
  return root !== undefined;
}
