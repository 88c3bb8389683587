import { removeFile, writeAtomic } from "#system/files.ts";
import { lockHolder } from "#system/lock.ts";
import { timestamp } from "#system/text.ts";
import { collectFromOutboxes } from "../mail/mailbox.ts";
import { lockPath, type Project, statePath } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { standbyFile, standbySince } from "../project/standby.ts";

// What the pulse and `team run` leave on disk for everyone to read.

export function pulseFolder(project: Project, ...parts: string[]): string {
  return statePath(project, "pulse", ...parts);
}

/** One pulse and one run may exist. Only the holder of `engine` acts. */
export function engineLock(project: Project, name: "pulse" | "run" | "engine"): string {
  return lockPath(project, name);
}

export interface Presence {
  running: boolean;
  pid: number | null;
}

export function presenceOf(project: Project, name: "pulse" | "run"): Presence {
  const holder = lockHolder(engineLock(project, name));
  return { running: holder !== undefined, pid: holder?.pid ?? null };
}

/** Says whether that changed anything. */
export function setStandby(project: Project, on: boolean): boolean {
  authorize(project, "dispatch");
  if (on === (standbySince(project) !== null)) return false;
  if (on) writeAtomic(standbyFile(project), `${timestamp()}\n`);
  else {
    removeFile(standbyFile(project));
    collectFromOutboxes(project, "pm");
  }
  return true;
}
