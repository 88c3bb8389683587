import { listFolder, readRecord, remove, writeJson } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { isAlive, type ProcessId, thisProcess } from "#system/processes.ts";
import { idKey } from "../ledger/task-id.ts";
import { type Project, statePath } from "../project/project.ts";

/** A setup, gate or acceptance under way, so that another process can follow its log. */
export interface RunningCommand {
  /** The tasks whose verdict waits for it. */
  tasks: string[];
  /** What is being tested. */
  label: string;
  command: string;
  log: string;
}

export function runningFolder(project: Project): string {
  return statePath(project, "running");
}

function latestFile(project: Project, id: string): string {
  return statePath(project, "work", idKey(id), "command.json");
}

/** The last one that was started for a task. */
export function latestCommand(project: Project, id: string): RunningCommand | undefined {
  return readRecord<RunningCommand>(latestFile(project, id), "log");
}

/** The function returned marks its end. */
export function announceCommand(project: Project, command: RunningCommand): () => void {
  const file = `${runningFolder(project)}/${nonce()}.json`;
  writeJson(file, { ...command, runner: thisProcess() }, { durable: false });
  for (const id of command.tasks) writeJson(latestFile(project, id), command, { durable: false });
  return () => remove(file);
}

export function runningCommands(project: Project): RunningCommand[] {
  const folder = runningFolder(project);
  return listFolder(folder)
    .flatMap((name) => readRecord<RunningCommand & { runner: ProcessId }>(`${folder}/${name}`, "runner") ?? [])
    .filter(({ runner }) => isAlive(runner));
}
