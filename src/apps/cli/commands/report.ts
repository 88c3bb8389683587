import type { Command } from "commander";
import type { ReportRequest } from "#core/crew/report.ts";
import type { Task } from "#core/ledger/task.ts";
import { deliversReport, readAndClose } from "#core/project/playbooks.ts";
import type { Project } from "#core/project/project.ts";
import { may } from "#core/project/rights.ts";
import { reading, writing } from "../action.ts";
import { seconds, textOf } from "../arguments.ts";
import { beginAttempt } from "../attempt.ts";
import { type Answer, changed, formatProblem, next, unchanged } from "../output.ts";

function nextStep(project: Project, task: Task): string {
  return deliversReport(project, task) ? readAndClose(task.id) : `Prove it: team review ${task.id}`;
}

async function report(project: Project, id: string | undefined, options: ReportRequest): Promise<Answer> {
  const { reportTask } = await import("#core/crew/report.ts");
  const summary = options.summary && (await textOf([options.summary], "report"));
  const reportId = beginAttempt(project, summary).id;
  const reported = await reportTask(project, {
    id,
    reportId,
    summary,
    blocked: options.blocked,
    branch: options.branch,
  });
  const { task, report } = reported;
  if (options.blocked) return { json: reported, text: changed(`Reported ${task.id} as blocked.`) };
  const advice = may(project, "review") ? nextStep(project, task) : "If more is needed, it comes back to you.";
  return {
    json: reported,
    text: `${changed(`Reported ${task.id}${report.commit ? ` at ${report.commit.slice(0, 12)}` : ""}.`)}\n${next(advice)}`,
  };
}

async function wait(project: Project, id: string, { timeout }: { timeout?: number }): Promise<Answer> {
  const { waitForTask } = await import("#core/overview/wait.ts");
  const { task, seat, problem } = await waitForTask(project, id, { timeoutMs: timeout });
  if (problem) return { ok: false, json: { task, seat, problems: [problem] }, text: formatProblem(problem) };
  const reported = `${task.id} is reported.\n${next(nextStep(project, task))}`;
  return { json: { task, seat }, text: changed(task.status === "done" ? `${task.id} is done.` : reported) };
}

async function close(project: Project, id: string, { reason }: { reason: string }): Promise<Answer> {
  const closed = await (await import("#core/crew/close.ts")).closeTask(project, id, reason);
  const { task } = closed;
  const text = closed.changed ? changed(`Closed ${task.id} without code.`) : unchanged(`${task.id} is done already.`);
  return { json: { task }, text };
}

export function register(program: Command): void {
  program
    .command("report [id]")
    .description("claim that a task is done, or say what blocks it")
    .option("--summary <text>", "what was changed and run, or - for standard input")
    .option("--blocked", "it cannot be finished; the summary says why")
    .option("--branch <rev>", "submit a branch or commit made elsewhere")
    .action(reading(report));

  program
    .command("wait <id>")
    .description("wait until a task is reported")
    .option("--timeout <seconds>", "give up after this long", seconds)
    .action(reading(wait));

  program
    .command("close <id>")
    .description("finish a task that needs no code")
    .requiredOption("--reason <text>", "why there is nothing to land")
    .action(writing(close));
}
