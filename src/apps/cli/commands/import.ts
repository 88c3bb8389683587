import type { Command } from "commander";
import { STATUSES } from "#core/ledger/task.ts";
import { CONFIG_FILE } from "#core/project/ledger-paths.ts";
import { openProject } from "#core/project/project.ts";
import { ARCHIVE, IMPORT_PAGE } from "#features/setup/import/old-project.ts";
import type { ImportPlan } from "#features/setup/import/plan.ts";
import { count, oneLine } from "#system/text.ts";
import { answering } from "../action.ts";
import {
  type Answer,
  type Cell,
  changed,
  columns,
  formatWarning,
  indented,
  next,
  paint,
  unchanged,
} from "../output.ts";
import { TERMINAL_OBSERVER } from "../progress.ts";

const MOST_REMARKS = 40;

function summary({ tasks, reports, notes, moves, work }: ImportPlan): string {
  const tally = STATUSES.flatMap((status) => {
    const amount = tasks.filter((task) => task.status === status).length;
    return amount > 0 ? [`${amount} ${status === "done" ? "done (imported, not proved)" : status}`] : [];
  });
  const rows = [
    ["tasks", tally.join(", ") || "none"],
    ["records", `${count(reports.length, "report")}, ${count(notes.length, "note")} from threads and reviews`],
    ["originals", moves.length > 0 ? `${count(moves.length, "file")} kept in ${ARCHIVE}` : "left where they are"],
    ...work.map(({ task, oldBranch, branch }) => [
      task,
      branch === oldBranch ? branch : `${branch}, from ${oldBranch}`,
    ]),
  ];
  return columns(
    rows.map(([name = "", value = ""]): Cell[] => [["dim", name], value]),
    "  ",
  );
}

function remarks({ unmapped }: ImportPlan, limit: number): string {
  const lines = unmapped
    .slice(0, limit)
    .map(
      ({ file, line, message }) =>
        `  ${paint("dim", oneLine(`${file}${line ? `:${line}` : ""}`))}  ${oneLine(message)}`,
    );
  const more = unmapped.length > limit ? [`  and ${unmapped.length - limit} more, all in ${IMPORT_PAGE}`] : [];
  return lines.length > 0 ? [`${paint("yellow", "!")} Not carried over:`, ...lines, ...more].join("\n") : "";
}

async function fromTeamsmith(print: boolean): Promise<Answer> {
  const { importProject } = await import("#features/setup/import/import.ts");
  const { root, plan, missing, commit } = await importProject(process.cwd(), print, TERMINAL_OBSERVER);
  const { tasks = [], unmapped = [], moves = [], work = [], files = [] } = plan ?? {};
  const json = {
    root,
    written: plan !== undefined && !print,
    tasks,
    kept: moves.map(([from, to]) => ({ from, to })),
    branches: work.map(({ task, oldBranch, branch }) => ({ task, oldBranch, branch })),
    unmapped,
    missing,
    commit,
  };
  if (!plan) return { json, text: unchanged(`${root} is imported already. Nothing changed. See ${IMPORT_PAGE}`) };
  const paragraphs = print
    ? [
        `${unchanged(`The plan for ${root}. Nothing was written.`)}\n${summary(plan)}`,
        columns(
          tasks.map(({ id, status, title }) => [id, ["dim", status], oneLine(title, 100)]),
          "  ",
        ),
        indented(files.find(([path]) => path === CONFIG_FILE)?.[1].trimEnd() ?? "", "    "),
        remarks(plan, Number.POSITIVE_INFINITY),
        next("Do it, and set up AGENTS.md, the protocol and the skills: team import"),
      ]
    : [
        `${changed(`Imported ${root}`)}\n${summary(plan)}`,
        remarks(plan, MOST_REMARKS),
        missing.map(formatWarning).join("\n"),
        [next("Look it over: team board"), commit && next(`Commit it: ${commit}`)].filter(Boolean).join("\n"),
      ];
  return { json, text: paragraphs.filter(Boolean).join("\n\n") };
}

const STEP_STATES = { new: "new", present: "has its task", changed: "reworded; brief left alone", ticked: "ticked" };

async function fromOpenSpec(change: string, print: boolean): Promise<Answer> {
  const { importChange } = await import("#features/setup/import/openspec.ts");
  const steps = await importChange(await openProject({ observer: TERMINAL_OBSERVER }), change, print);
  const added = steps.filter(({ state }) => state === "new");
  const written = !print && added.length > 0;
  const heading = written
    ? changed(`Created ${count(added.length, "task")}, each waiting for the one before.`)
    : unchanged(added.length > 0 ? "The plan. Nothing was written." : "Every open item has its task. Nothing changed.");
  const rows = steps.map(({ id, title, state }): Cell[] => [id, ["dim", STEP_STATES[state]], title]);
  const advice = written ? [next(`Say what proves each, as in: team set ${added[0]?.id} --accept COMMAND`)] : [];
  return { json: { written, tasks: steps }, text: [heading, columns(rows, "  "), ...advice].join("\n") };
}

export function register(program: Command): void {
  program
    .command("import")
    .description("convert a project of the bash teamsmith in place, or make tasks of an OpenSpec change")
    .option("--openspec <change>", "make a task of each open item in that change's tasks.md")
    .option("--print", "show the plan, and write nothing")
    .action(
      answering(({ openspec, print = false }: { openspec?: string; print?: boolean }) =>
        openspec === undefined ? fromTeamsmith(print) : fromOpenSpec(openspec, print),
      ),
    );
}
