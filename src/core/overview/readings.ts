import { readJson, writeJson } from "#system/files.ts";
import type { ProcessId } from "#system/processes.ts";
import { idKey } from "../ledger/task-id.ts";
import type { Project } from "../project/project.ts";
import { pulseFolder } from "./engine-state.ts";

/** An agent's reading of another's change. */
export interface Reading {
  seat: string;
  launch: string;
  commit: string;
  /** The process that will act on the agent's opinion. */
  waiter: ProcessId;
  outcome?: "accepted" | "sent-back" | "undecided";
  text?: string;
}

export function latestReading(project: Project, id: string): Reading | undefined {
  return readJson<Reading>(pulseFolder(project, `reading-${idKey(id)}.json`));
}

export function storeReading(project: Project, id: string, reading: Reading): void {
  writeJson(pulseFolder(project, `reading-${idKey(id)}.json`), reading);
}
