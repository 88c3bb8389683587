import type { Command } from "commander";
import { endingOf } from "#core/ledger/task.ts";
import { type TaskDetail, taskDetail } from "#core/overview/task-detail.ts";
import { deliversReport } from "#core/project/playbooks.ts";
import type { Project } from "#core/project/project.ts";
import { oneLine } from "#system/text.ts";
import { reading } from "../action.ts";
import { type Answer, type Cell, columns, localTime, paint, section } from "../output.ts";
import { afterVerdict, colouredDiff, reviewText } from "../review-text.ts";
import { usageText } from "../status-text.ts";
import { STATUS_STYLES } from "../task-style.ts";

const THREAD_ENTRIES = 5;

function firstLines(text: string, limit: number, file: string): string {
  const lines = text.trim().split("\n");
  const shown = lines.slice(0, limit).map((line) => (line.length > 500 ? `${line.slice(0, 500)}…` : line));
  return shown.join("\n") + (lines.length > limit ? `\n… the rest is in ${file}` : "");
}

function header({ task, usage }: TaskDetail): string {
  const facts: [string, string | null | undefined][] = [
    ["priority", task.priority === "medium" ? null : task.priority],
    ["agent", task.agent],
    ["deps", task.deps.join(", ")],
    ["labels", task.labels.join(", ")],
    ["category", task.category],
    ["scope", task.scope.join(", ")],
    ["may change", task.mayChange.join(", ")],
    ["branch", task.status === "done" ? null : task.branch],
    ["reason", endingOf(task) ?? task.reason],
    ["finished", task.finished && localTime(task.finished)],
    ["used", usage && usageText(usage)],
    ["file", task.file],
  ];
  const rows = facts.flatMap(([name, value]): Cell[][] => (value ? [[["dim", name], value]] : []));
  return `${paint("bold", task.id)} ${paint(STATUS_STYLES[task.status], task.status)} ${task.title}\n${columns(rows, "  ")}`;
}

function evidence(project: Project, { task, review, report }: TaskDetail): string {
  if (!review) {
    if (task.status === "done" && !task.doneBy) return "None: nothing proves that this is done. Run: team audit";
    if (deliversReport(project, task)) {
      return task.status === "review"
        ? `It delivers no code. Once you have read it: team close ${task.id} --reason "…"`
        : "";
    }
    return report?.status === "done" ? `None yet. Get it: team review ${task.id}` : "";
  }
  return [
    review.stale &&
      paint("yellow", `Stale: the commit, the brief or the gates have changed since. Run: team review ${task.id}`),
    task.status === "done" &&
      !task.doneBy &&
      !review.batch &&
      paint("red", "It says done, but this never landed. Run: team audit"),
    task.status !== "done" &&
      review.batch &&
      !review.pullRequest &&
      paint("yellow", "This landed once. The task has been reverted or reopened since."),
    reviewText(review),
    !review.ranHere && !review.stale && paint("dim", "  From the record in the ledger; team audit checks it."),
    task.status === "review" && !review.stale && afterVerdict(review),
  ]
    .filter(Boolean)
    .join("\n");
}

function render(project: Project, detail: TaskDetail, wholeBrief: boolean): string {
  const { task, brief, report, review, thread } = detail;
  const entries = thread
    .slice(-THREAD_ENTRIES)
    .map((entry): Cell[] => [
      ["dim", localTime(entry.time)],
      entry.from,
      ["dim", entry.kind],
      oneLine(entry.text, 300),
    ]);
  return [
    header(detail),
    wholeBrief || !report ? section("Brief", wholeBrief ? brief.trim() : firstLines(brief, 80, task.file)) : "",
    report &&
      section(
        `Claim by ${report.seat}: ${report.status}, ${localTime(report.time)}`,
        firstLines(report.summary || "No summary.", 10, `docs/team/reports/${task.id}.md`),
      ),
    section("Evidence", evidence(project, detail)),
    section(
      "Earlier attempts",
      review?.attempts
        .slice(1, 6)
        .join("\n")
        .replace(/\d{4}-\S+Z$/gm, localTime) ?? "",
    ),
    section(
      thread.length > THREAD_ENTRIES ? `Thread (last ${THREAD_ENTRIES} of ${thread.length})` : "Thread",
      columns(entries),
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function show(project: Project, id: string, options: { brief?: boolean; diff?: boolean }): Promise<Answer> {
  const detail = await taskDetail(project, id);
  if (options.diff) {
    const diff = await (await import("#core/landing/task-diff.ts")).taskDiff(project, detail.task);
    return { json: { ...detail, diff }, text: () => colouredDiff(diff) };
  }
  return { json: detail, text: () => render(project, detail, options.brief === true) };
}

export function register(program: Command): void {
  program
    .command("show <id>")
    .description("show a task: its claim beside its evidence")
    .option("--brief", "print the whole brief too")
    .option("--diff", "print the task's change instead")
    .action(reading(show));
}
