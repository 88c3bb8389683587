import { writeLedger } from "#core/ledger/write.ts";
import { SCHEDULES_FOLDER } from "#core/project/ledger-paths.ts";
import { requirePlaybook } from "#core/project/playbooks.ts";
import { ledgerPath, type Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { requireSeat } from "#core/project/seats.ts";
import { changedSince, removeFile } from "#system/files.ts";
import type { Attempt } from "#system/ids.ts";
import { type Problem, problemsOf, Refusal, refuse, USAGE } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import { checkSize } from "#system/text.ts";
import { requireHooks } from "./actions.ts";
import { parseSchedule, type ScheduleFields, scheduleText } from "./schedule-file.ts";
import {
  advance,
  checkName,
  dueOf,
  momentOf,
  nextAfter,
  readSchedules,
  type Schedule,
  scheduleFiles,
  scheduleName,
  withScheduleLock,
} from "./schedules.ts";

export interface Listed extends Schedule {
  /** When it fires next. A time that has passed is one that it still owes. */
  next: string | null;
}

function listed(project: Project, schedule: Schedule): Listed {
  const known = dueOf(project, schedule);
  const due = known === undefined ? nextAfter(schedule, Date.now()) : known;
  return { ...schedule, next: due === null ? null : new Date(due).toISOString() };
}

export async function listSchedules(project: Project): Promise<{ schedules: Listed[]; problems: Problem[] }> {
  const { schedules, problems } = await readSchedules(project);
  return { schedules: schedules.map((schedule) => listed(project, schedule)), problems };
}

/** The zone is written down, so that a schedule means the same on any machine and after a journey. */
function checkedFields(project: Project, request: ScheduleFields): ScheduleFields {
  const timezone = request.timezone ?? (request.cron && new Intl.DateTimeFormat().resolvedOptions().timeZone);
  const yaml = scheduleText({ ...request, timezone });
  checkSize("config", Buffer.byteLength(yaml));
  let fields: ScheduleFields;
  try {
    fields = parseSchedule(yaml);
  } catch (error) {
    const advice = (fix: string): string =>
      fix.startsWith("Correct the value") ? "See: team schedule add --help" : fix;
    throw new Refusal(problemsOf(error).map(({ message, fix }) => ({ code: USAGE, message, fix: advice(fix) })));
  }
  if (fields.to && fields.to !== "all") fields.to = requireSeat(project, fields.to);
  if (fields.hook) requireHooks(project, fields.hook);
  if (fields.playbook) requirePlaybook(project, fields);
  return fields.at ? { ...fields, at: new Date(momentOf(fields)).toISOString(), timezone: undefined } : fields;
}

export interface NewSchedule extends ScheduleFields {
  /** In place of `at`: so many milliseconds from now. */
  in?: number;
  attempt?: Attempt;
}

/** The schedule that this request added before it was killed. A time from `--in` differs from one try to the next. */
async function madeBefore(
  project: Project,
  name: string | undefined,
  fields: ScheduleFields,
  attempt?: Attempt,
): Promise<Schedule | undefined> {
  const since = attempt?.killedSince;
  if (since === undefined) return undefined;
  const timeless = ({ name: _name, file: _file, at: _at, ...rest }: Partial<Schedule>): string =>
    JSON.stringify(rest, Object.keys(rest).sort());
  return (await readSchedules(project)).schedules.find(
    (known) =>
      known.name === (name?.toLowerCase() ?? known.name) &&
      timeless(known) === timeless(fields) &&
      changedSince(ledgerPath(project, known.file), since),
  );
}

export async function addSchedule(project: Project, typed: string | undefined, request: NewSchedule): Promise<Listed> {
  authorize(project, "plan");
  if (typed !== undefined) checkName(typed);
  const { in: delay, attempt, ...given } = request;
  if (delay && given.at) refuse(USAGE, "A schedule needs one time.", "Give --in or --at, not both.");
  const fields = checkedFields(project, delay ? { ...given, at: new Date(Date.now() + delay).toISOString() } : given);
  if (!delay && fields.at && momentOf(fields) < Date.now())
    refuse(USAGE, `${given.at} has passed.`, "Give a time to come.");
  return withScheduleLock(project, () =>
    writeLedger(project, async (writer) => {
      const made = await madeBefore(project, typed, fields, attempt);
      if (made) return listed(project, made);
      const taken = scheduleFiles(project).map(scheduleName);
      let number = 1;
      while (taken.includes(`s${number}`)) number++;
      const name = typed?.toLowerCase() ?? `s${number}`;
      if (taken.includes(name)) {
        refuse(
          "exists",
          `There is a schedule ${name} already.`,
          `Choose another name, or: team schedule remove ${name}`,
        );
      }
      const schedule = { name, ...fields, file: `${SCHEDULES_FOLDER}/${name}.yaml` };
      if (schedule.cron) advance(project, schedule, Date.now());
      writer.write(schedule.file, scheduleText(fields));
      return listed(project, schedule);
    }),
  );
}

/** Gives the name as it was spelled. */
export async function removeSchedule(project: Project, typed: string): Promise<string> {
  authorize(project, "plan");
  const name = typed.toLowerCase();
  await withScheduleLock(project, () =>
    writeLedger(project, () => {
      const files = scheduleFiles(project);
      const file = files.find((known) => scheduleName(known) === name);
      const hint = didYouMean(name, files.map(scheduleName));
      if (!file)
        refuse("unknown-schedule", `There is no schedule ${typed}.`, `${hint}See them all: team schedule list`);
      removeFile(ledgerPath(project, file));
    }),
  );
  return name;
}
