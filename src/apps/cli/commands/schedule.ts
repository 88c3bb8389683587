import type { Command } from "commander";
import { presenceOf } from "#core/overview/engine-state.ts";
import type { Project } from "#core/project/project.ts";
import { fireDue } from "#features/schedule/fire.ts";
import {
  addSchedule,
  type Listed,
  listSchedules,
  type NewSchedule,
  removeSchedule,
} from "#features/schedule/manage.ts";
import { oneLine } from "#system/text.ts";
import { reading, writing } from "../action.ts";
import { contentOf } from "../arguments.ts";
import { beginAttempt } from "../attempt.ts";
import {
  type Answer,
  type Cell,
  changed,
  columns,
  formatProblem,
  localTime,
  next,
  paint,
  unchanged,
} from "../output.ts";
import { timeSpan } from "../time-span.ts";

function actionText({ to, hook, playbook, title, text = "" }: Listed): string {
  if (to) return `tell ${to}: ${oneLine(text, 60)}`;
  return hook ? `run the hook ${hook}` : `create a task (${playbook}): ${title}`;
}

function pulseAdvice(project: Project): string[] {
  return presenceOf(project, "pulse").running
    ? []
    : [next("The pulse fires schedules, and is not running: team pulse up")];
}

async function add(
  project: Project,
  name: string | undefined,
  options: NewSchedule & { file?: string },
): Promise<Answer> {
  const { cron, at, timezone, to, hook, playbook, title, file } = options;
  const text = file === undefined ? options.text : await contentOf(file, "message");
  const schedule = await addSchedule(project, name, {
    cron,
    at,
    in: options.in,
    attempt: beginAttempt(project, text),
    timezone,
    to,
    hook,
    playbook,
    title,
    text,
  });
  const line = `Scheduled ${schedule.name}, ${schedule.cron ? "first" : "once"} at ${localTime(schedule.next ?? "")}, to ${actionText(schedule)}`;
  return { json: { schedule }, text: [changed(line), ...pulseAdvice(project)].join("\n") };
}

async function list(project: Project): Promise<Answer> {
  const { schedules, problems } = await listSchedules(project);
  const rows = schedules.map((schedule): Cell[] => [
    ["bold", schedule.name],
    schedule.next ? localTime(schedule.next) : "never",
    ["dim", schedule.cron ? `${schedule.cron} ${schedule.timezone ?? ""}` : "once"],
    actionText(schedule),
  ]);
  const lines = rows.length > 0 ? [columns(rows), ...pulseAdvice(project)] : [unchanged("Nothing is scheduled.")];
  return {
    ok: problems.length === 0,
    json: { schedules, problems },
    text: [...lines, ...problems.map((problem) => formatProblem(problem))].join("\n"),
  };
}

async function remove(project: Project, typed: string): Promise<Answer> {
  const name = await removeSchedule(project, typed);
  return { json: { name }, text: changed(`Removed the schedule ${name}.`) };
}

async function run(project: Project): Promise<Answer> {
  const fired = await fireDue(project);
  const lines = fired.map(({ ok, name, outcome }) =>
    ok ? changed(`${name} ${outcome}.`) : `${paint("red", "✗")} ${name} ${outcome}`,
  );
  return { ok: fired.every(({ ok }) => ok), json: { fired }, text: lines.join("\n") || unchanged("Nothing is due.") };
}

export function register(program: Command): void {
  const schedule = program.command("schedule").description("send a message, run a hook or create a task at set times");

  schedule
    .command("add [name]")
    .description("add a schedule, with one time and one action")
    .option("--cron <pattern>", 'repeat, as in "0 9 * * mon-fri"')
    .option("--in <time>", "once, after a time such as 20m", timeSpan)
    .option("--at <time>", 'once, at a time such as "2030-12-31 09:00"')
    .option("--timezone <zone>", "such as Europe/Berlin; this machine's by default")
    .option("--to <seat>", "send the text to this seat")
    .option("--hook <name>", "run this script of .team/hooks")
    .option("--playbook <name>", "create a task that follows this playbook")
    .option("--title <text>", "that task's title")
    .option("--text <text>", "the message, or the task's brief")
    .option("--file <file>", "take the text from a file, or - for standard input")
    .action(writing(add));

  schedule
    .command("list", { isDefault: true })
    .description("list the schedules and when each fires next")
    .action(reading(list));

  schedule.command("remove <name>").description("remove a schedule").action(writing(remove));

  schedule.command("run").description("fire what is due now, as the pulse does").action(writing(run));
}
