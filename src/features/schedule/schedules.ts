import { Cron } from "croner";
import { SCHEDULES_FOLDER } from "#core/project/ledger-paths.ts";
import { ledgerPath, lockPath, type Project, statePath } from "#core/project/project.ts";
import { listFolder, readRecord, readUserFile, writeJson } from "#system/files.ts";
import { withLock } from "#system/lock.ts";
import { inFile, type Problem, problemsOf, refuse } from "#system/problems.ts";
import { cachedByStat } from "#system/stat-cache.ts";
import type { ScheduleFields } from "./schedule-file.ts";

// A schedule is a file in the ledger. When a repeating one is next due is this clone's own state.

export interface Schedule extends ScheduleFields {
  name: string;
  /** Relative to the checkout. */
  file: string;
}

/** It holds only for the pattern and zone that it was worked out from. */
interface Cursor {
  rule: string;
  due: number | null;
}

/** It becomes part of a task's id. */
export function checkName(name: string): void {
  if (/^[a-z0-9][a-z0-9-]{0,39}$/i.test(name)) return;
  refuse("invalid-name", `${name} cannot name a schedule.`, "Use up to 40 letters, digits and hyphens.");
}

export function scheduleName(file: string): string {
  return file.replace(/^.*\/|\.ya?ml$/g, "").toLowerCase();
}

export function scheduleFiles(project: Project): string[] {
  return listFolder(ledgerPath(project, SCHEDULES_FOLDER))
    .filter((name) => /\.ya?ml$/.test(name))
    .sort()
    .map((name) => `${SCHEDULES_FOLDER}/${name}`);
}

async function readSchedule(project: Project, file: string): Promise<Schedule> {
  const name = scheduleName(file);
  const path = ledgerPath(project, file);
  const fields = await cachedByStat(path, statePath(project, "cache", "schedule", `${name}.json`), async () => {
    const { parseSchedule } = await import("./schedule-file.ts");
    return inFile(file, () => {
      checkName(name);
      return parseSchedule(readUserFile(path, "config"));
    });
  });
  return { name, ...fields, file };
}

/** One that cannot be read hides no other. */
export async function readSchedules(project: Project): Promise<{ schedules: Schedule[]; problems: Problem[] }> {
  const schedules: Schedule[] = [];
  const problems: Problem[] = [];
  for (const file of scheduleFiles(project)) {
    try {
      schedules.push(await readSchedule(project, file));
    } catch (error) {
      problems.push(...problemsOf(error).map((problem) => ({ ...problem, file })));
    }
  }
  return { schedules, problems };
}

export function nextAfter({ cron = "", timezone }: ScheduleFields, now: number): number | null {
  const pattern = new Cron(cron, { timezone });
  let next = pattern.nextRun(new Date(now));
  // In the hour that repeats when the clocks go back, croner answers with a time of its first pass.
  while (next && next.getTime() <= now) next = pattern.nextRun(next);
  return next?.getTime() ?? null;
}

export function momentOf({ at = "", timezone }: ScheduleFields): number {
  const ownZone = !timezone || /Z$|[+-]\d\d:\d\d$/.test(at);
  return (ownZone ? new Date(at) : (new Cron(at, { timezone }).getOnce() as Date)).getTime();
}

function cursorFile(project: Project, { name }: Schedule): string {
  return statePath(project, "schedules", `${name}.json`);
}

function ruleOf({ cron, timezone = "" }: Schedule): string {
  return `${cron} ${timezone}`;
}

/** Null when it will never fire again. Undefined for a pattern that this clone has not counted from yet. */
export function dueOf(project: Project, schedule: Schedule): number | null | undefined {
  if (schedule.at) return momentOf(schedule);
  const cursor = readRecord<Cursor>(cursorFile(project, schedule), "due");
  return cursor?.rule === ruleOf(schedule) ? cursor.due : undefined;
}

/** Makes a repeating schedule due at its first time after `now`. */
export function advance(project: Project, schedule: Schedule, now: number): void {
  const due = nextAfter(schedule, now);
  writeJson(cursorFile(project, schedule), { rule: ruleOf(schedule), due } satisfies Cursor);
}

/** Take it before the ledger's lock. */
export function withScheduleLock<T>(project: Project, work: () => Promise<T>): Promise<T> {
  return withLock(lockPath(project, "schedule"), work);
}
