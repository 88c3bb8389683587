import type { Command } from "commander";
import { ledgerProblems, unmetDependencies } from "#core/ledger/dependencies.ts";
import type { Ledger } from "#core/ledger/ledger.ts";
import { latestReview, verdictLabel } from "#core/ledger/reviews.ts";
import { byUrgency, endingOf, newestFinished, STATUSES, type Status, type Task } from "#core/ledger/task.ts";
import { currentLedger } from "#core/overview/current-ledger.ts";
import type { Project } from "#core/project/project.ts";
import type { Problem } from "#system/problems.ts";
import { oneLine, some } from "#system/text.ts";
import { reading } from "../action.ts";
import { choiceOf } from "../arguments.ts";
import { type Answer, type Cell, columns, formatProblem, next, paint } from "../output.ts";
import { STATUS_STYLES } from "../task-style.ts";

interface BoardOptions {
  all?: boolean;
  status?: Status;
  agent?: string;
  label?: string;
}

const ORDER: Status[] = ["blocked", "review", "wip", "todo", "done", "dropped"];
const MOST_OPEN = 50;
const MOST_FINISHED = 10;
const MOST_PROBLEMS = 20;

function remark(project: Project, ledger: Ledger, task: Task): string {
  if (task.status === "review") {
    const review = latestReview(project, task.id);
    return review ? verdictLabel(review) + (review.approval ? ", approved" : "") : "not reviewed yet";
  }
  const waits = task.status === "todo" ? unmetDependencies(ledger, task) : [];
  return waits.length > 0 ? `waits for ${some(waits, 4)}` : oneLine(endingOf(task) ?? task.reason ?? "", 100);
}

function render(project: Project, ledger: Ledger, tasks: Task[], problems: Problem[], everything: boolean): string {
  const sections = ORDER.flatMap((status) => {
    const all = tasks.filter((task) => task.status === status);
    if (all.length === 0) return [];
    const finished = status === "done" || status === "dropped";
    const limit = everything ? all.length : finished ? MOST_FINISHED : MOST_OPEN;
    const shown = finished ? newestFinished(all, limit) : all.sort(byUrgency).slice(0, limit);
    const rows = shown.map((task): Cell[] => {
      const note = remark(project, ledger, task);
      const priority = task.priority === "medium" || finished ? "" : task.priority;
      return [task.id, ["yellow", priority], ["cyan", task.agent ?? ""], task.title + (note && ` (${note})`)];
    });
    const more =
      all.length > limit ? `\n${next(`${all.length - limit} more: team board --status ${status} --all`)}` : "";
    return `${paint(STATUS_STYLES[status], `${status} (${all.length})`)}\n${columns(rows, "  ")}${more}`;
  });
  const shownProblems = everything ? problems : problems.slice(0, MOST_PROBLEMS);
  const faults = shownProblems.map((problem) => formatProblem(problem));
  if (problems.length > faults.length) faults.push(next(`${problems.length - faults.length} more: team board --all`));
  const empty =
    ledger.tasks.length > 0 ? "No task matches." : `No tasks yet.\n${next('Add one: team task --title "…"')}`;
  return [faults.join("\n"), sections.join("\n\n") || empty].filter(Boolean).join("\n\n");
}

async function board(project: Project, { all, status, agent, label }: BoardOptions): Promise<Answer> {
  const ledger = await currentLedger(project);
  const tasks = ledger.tasks.filter(
    (task) =>
      (!status || task.status === status) &&
      (!agent || task.agent === agent) &&
      (!label || task.labels.includes(label)),
  );
  const problems = ledgerProblems(ledger);
  return { json: { tasks, problems }, text: () => render(project, ledger, tasks, problems, all === true) };
}

export function register(program: Command): void {
  program
    .command("board")
    .description("list tasks by status")
    .option("--status <status>", "only this status", choiceOf(STATUSES))
    .option("--agent <seat>", "only this seat's")
    .option("--label <label>", "only with this label")
    .option("--all", "do not shorten long lists")
    .action(reading(board));
}
