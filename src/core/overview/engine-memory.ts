import { existsSync } from "node:fs";
import { readJson, writeJson } from "#system/files.ts";
import type { Problem } from "#system/problems.ts";
import { stampAt } from "#system/stat-cache.ts";
import { HOUR } from "#system/time.ts";
import type { Status } from "../ledger/task.ts";
import { CONFIG_FILE } from "../project/ledger-paths.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import { pulseFolder } from "./engine-state.ts";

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
  /** The stamps of the files that those problems rest on, by path. */
  causes?: Record<string, number>;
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
  /** When a person last started the engine, as a time id. */
  forgiven: string;
}

export function emptyMemory(): Memory {
  return { attempts: {}, restarts: {}, crashes: {}, nudged: {}, limited: {}, told: [], forgiven: "" };
}

/** A cause may lie in a folder that we are not allowed to enter. */
export function causeStamp(file: string): number {
  return existsSync(file) ? stampAt(file) : 0;
}

function stands({ causes = {} }: Attempt): boolean {
  return Object.entries(causes).every(([file, stamp]) => causeStamp(file) === stamp);
}

/** A refusal whose cause may have been mended is left out, so it is no need any more and is tried again. */
export function readMemory(project: Project): Memory {
  try {
    const memory = { ...emptyMemory(), ...readJson<Memory>(pulseFolder(project, "memory.json")) };
    return {
      ...memory,
      attempts: Object.fromEntries(Object.entries(memory.attempts).filter(([, one]) => stands(one))),
    };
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
  return files.reduce((sum, file) => sum + stampAt(ledgerPath(project, file)), 0);
}

export function lastHour(times: number[] | undefined, now: number): number[] {
  return Array.isArray(times) ? times.filter((time) => now - time < HOUR) : [];
}
