import { statSync } from "node:fs";
import { readJson, readText, removeFile, writeAtomic, writeJson } from "#system/files.ts";
import { lockHolder } from "#system/lock.ts";
import type { Problem } from "#system/problems.ts";
import type { ProcessId } from "#system/processes.ts";
import { stampOf } from "#system/stat-cache.ts";
import { timestamp } from "#system/text.ts";
import type { Status } from "../ledger/task.ts";
import { idKey } from "../ledger/task-id.ts";
import { CONFIG_FILE } from "../project/ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "../project/project.ts";
import { authorize } from "../project/rights.ts";

// What the pulse and `team run` leave on disk for everyone to read.

export function pulseFolder(project: Project, ...parts: string[]): string {
  return statePath(project, "pulse", ...parts);
}

/** One pulse and one run may exist. Only the holder of `engine` acts. */
export function engineLock(project: Project, name: "pulse" | "run" | "engine"): string {
  return statePath(project, "locks", name);
}

export interface Presence {
  running: boolean;
  pid: number | null;
}

export function presenceOf(project: Project, name: "pulse" | "run"): Presence {
  const holder = lockHolder(engineLock(project, name));
  return { running: holder !== undefined, pid: holder?.pid ?? null };
}

/** When standby began, or null while it is off. */
export function standbySince(project: Project): string | null {
  return readText(pulseFolder(project, "standby"))?.trim() ?? null;
}

/** Says whether that changed anything. */
export function setStandby(project: Project, on: boolean): boolean {
  authorize(project, "dispatch");
  if (on === (standbySince(project) !== null)) return false;
  if (on) writeAtomic(pulseFolder(project, "standby"), `${timestamp()}\n`);
  else removeFile(pulseFolder(project, "standby"));
  return true;
}

/** The tries of one action on one task or seat, all under the same circumstances. */
export interface Attempt {
  action: string;
  task?: string;
  seat?: string;
  /** The circumstances. Once they differ, the count starts again. */
  stamp: string;
  tries: number;
  at: number;
  /** The task's status, its report and the config's stamp at the time. */
  status?: Status;
  report?: string;
  config: number;
  /** Set once trying again is pointless, which makes it a need. */
  problems?: Problem[];
}

/** Losing it costs no more than a repeated nudge, wake or try. */
export interface Memory {
  attempts: Record<string, Attempt>;
  /** When each task's worker, or `pm`, was started again within the last hour. */
  restarts: Record<string, number[]>;
  /** When each seat had a task blocked for crashing, within the last hour. */
  crashes: Record<string, number[]>;
  /** By seat: the turn of work in which it was nudged. */
  nudged: Record<string, string>;
  /** By seat: how often in a row a rate limit was tried, and when last. */
  limited: Record<string, { tries: number; at: number }>;
  /** The keys of the pending work that the PM has been told of. */
  told: string[];
}

export function emptyMemory(): Memory {
  return { attempts: {}, restarts: {}, crashes: {}, nudged: {}, limited: {}, told: [] };
}

export function readMemory(project: Project): Memory {
  try {
    return { ...emptyMemory(), ...readJson<Memory>(pulseFolder(project, "memory.json")) };
  } catch {
    // It is written without waiting for the disk, so a power cut may leave it empty.
    return emptyMemory();
  }
}

export function writeMemory(project: Project, memory: Memory): void {
  writeJson(pulseFolder(project, "memory.json"), memory, { durable: false });
}

/** Changes with the config and with any playbook. */
export function configStamp(project: Project): number {
  const files = [CONFIG_FILE, ...project.playbooks.flatMap(({ file }) => file ?? [])];
  const stats = files.flatMap((file) => statSync(ledgerPath(project, file), { throwIfNoEntry: false }) ?? []);
  return stats.reduce((sum, stat) => sum + stampOf(stat), 0);
}

export const HOUR = 3_600_000;

export function lastHour(times: number[] | undefined, now: number): number[] {
  return Array.isArray(times) ? times.filter((time) => now - time < HOUR) : [];
}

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
