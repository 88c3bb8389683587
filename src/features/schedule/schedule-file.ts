import { Cron } from "croner";
import { stringify } from "yaml";
import { z } from "zod";
import { parseSettings } from "#core/project/config-file.ts";
import { section, text } from "#core/project/config-values.ts";
import { errorMessage, refuse } from "#system/problems.ts";
import { readYaml } from "#system/yaml-read.ts";

/** Text that `read` turns into its tidy form, or throws on. */
function readAs(read: (typed: string) => string, fix: string): z.ZodType<string> {
  return text.transform((typed, context) => {
    try {
      return read(typed);
    } catch (error) {
      context.addIssue({
        code: "custom",
        message: `is not valid: ${errorMessage(error).replace(/^\w+: |\.$/g, "")}`,
        params: { fix },
      });
      return z.NEVER;
    }
  });
}

function readCron(typed: string): string {
  // Croner would take a date for a pattern that fires once.
  if (typed.includes(":")) throw new Error("it holds a colon");
  if (!new Cron(typed).nextRun()) throw new Error("no date to come matches it");
  return typed;
}

function readTime(typed: string): string {
  const time = typed
    .toUpperCase()
    .replace(" ", "T")
    .replace(/(?<=T\d\d:\d\d)(?!:)/, ":00");
  if (!z.iso.datetime({ local: true, offset: true }).safeParse(time).success) throw new Error("it is no date and time");
  return time;
}

function readZone(typed: string): string {
  return new Intl.DateTimeFormat("en", { timeZone: typed }).resolvedOptions().timeZone;
}

const schema = section({
  cron: readAs(readCron, 'Give minute, hour, day, month and weekday, in quotes: "0 9 * * mon-fri"').optional(),
  at: readAs(readTime, 'Give it as year, month, day and time: "2030-12-31 09:00"').optional(),
  timezone: readAs(readZone, "Give a name such as Europe/Berlin or UTC.").optional(),
  to: text.optional(),
  hook: text.optional(),
  playbook: text.optional(),
  title: text.optional(),
  text: text.optional(),
});

/** When, by `cron` or `at`, and what: a message `to` a seat, a `hook`, or a task that follows a `playbook`. */
export type ScheduleFields = z.output<typeof schema>;

function checkShape(fields: ScheduleFields): void {
  const given = (...keys: (keyof ScheduleFields)[]): number => keys.filter((key) => fields[key]).length;
  const wrong = (message: string): never => refuse("invalid-schedule", message, "See: team schedule add --help");
  if (given("cron", "at") !== 1) wrong("A schedule needs one time: a cron pattern, or a moment.");
  if (given("to", "hook", "playbook") !== 1) wrong("A schedule does one thing: it names a seat, a hook or a playbook.");
  if (fields.to && !fields.text) wrong("A message needs its text.");
  if (given("playbook", "title") === 1) wrong("A task needs a playbook and a title, and nothing else takes a title.");
}

export function parseSchedule(yaml: string): ScheduleFields {
  const fields = parseSettings(schema, readYaml(yaml));
  checkShape(fields);
  return fields;
}

export function scheduleText(fields: ScheduleFields): string {
  return stringify(fields, { lineWidth: 0 });
}
