import { existsSync } from "node:fs";
import { join } from "node:path";
import { isExecutable } from "#system/exec.ts";
import { listFolder, readJson, removeFile, writeJson } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { lockHolder, tryLock } from "#system/lock.ts";
import { thisProcess } from "#system/processes.ts";
import { firstLineFault, type HookCall, hookQueue, startHookRunner } from "../project/events.ts";
import { exportLedger } from "../project/ledger-export.ts";
import { withLedgerLock } from "../project/ledger-lock.ts";
import { HOOKS_FOLDER } from "../project/ledger-paths.ts";
import { registerProcess } from "../project/processes.ts";
import { isBaseCheckedOut, lockPath, type Project, statePath } from "../project/project.ts";
import { runScript, tellOfFailure } from "./script.ts";

function runnerLock(project: Project): string {
  return lockPath(project, "hooks");
}

/** Whatever else the owner has checked out may be a worker's branch, so then the base's committed hooks are used. */
async function trustedLedger(project: Project): Promise<string | undefined> {
  if (await isBaseCheckedOut(project)) return project.root;
  return exportLedger(project, project.stateDir, project.config.base);
}

async function run(project: Project, { script, event }: HookCall, log: string): Promise<string | undefined> {
  const ledger = await trustedLedger(project);
  const file = ledger && join(ledger, HOOKS_FOLDER, script);
  if (!file || !existsSync(file)) return `is not in the ledger of ${project.config.base}`;
  const fault = isExecutable(file) && firstLineFault(file);
  if (fault) return `${fault}. Save it as plain UTF-8 with LF line ends`;
  return runScript(project, {
    command: [file],
    cwd: project.root,
    log,
    timeoutMs: project.config.limits.hook,
    input: `${JSON.stringify(event)}\n`,
    env: { TEAM_EVENT: event.event, TEAM_EVENT_TASK: event.task?.id },
  });
}

/** A script may deploy or send something, so one that was cut short is reported and never started again. */
async function answer(project: Project, file: string, call: HookCall): Promise<void> {
  const { script, event, begun } = call;
  const log = statePath(project, "logs", "hooks", `${event.id}-${script}.log`);
  if (!begun && existsSync(log)) return;
  // An event is announced in the middle of a write, and its hook should see all of that.
  await withLedgerLock(project, () => {}, Number.POSITIVE_INFINITY);
  writeJson(file, { ...call, begun: true });
  const failure = begun ? "was interrupted" : await run(project, call, log);
  if (!failure) return;
  const occasion = `on ${event.event}${event.task ? ` of ${event.task.id}` : ""}`;
  await tellOfFailure(project, `The hook ${HOOKS_FOLDER}/${script}`, `${failure} (${occasion})`, log);
}

function oldestCall(project: Project): string | undefined {
  const [name] = listFolder(hookQueue(project)).sort();
  return name && join(hookQueue(project), name);
}

/** Runs the stored calls one at a time, in order. It leaves them to a runner that is at work already. */
export async function runStoredHooks(project: Project): Promise<void> {
  const unregister = registerProcess(project, { root: thisProcess(), mark: nonce() });
  // The queue is looked at again after each release, so a call that was stored while we held the lock is never left.
  while (oldestCall(project)) {
    const release = tryLock(runnerLock(project));
    if (!release) break;
    const file = oldestCall(project);
    try {
      const call = file && readJson<HookCall>(file);
      if (call) await answer(project, file, call);
    } finally {
      if (file) removeFile(file);
      release();
    }
  }
  unregister();
}

/** Takes up the calls that a restart or `down` left behind. */
export async function resumeHooks(project: Project): Promise<void> {
  if (oldestCall(project) && !lockHolder(runnerLock(project))) await startHookRunner(project);
}
