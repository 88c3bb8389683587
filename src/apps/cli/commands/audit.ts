import type { Command } from "commander";
import { auditLedger } from "#core/landing/audit.ts";
import type { Task } from "#core/ledger/task.ts";
import type { Project } from "#core/project/project.ts";
import { count } from "#system/text.ts";
import { reading } from "../action.ts";
import { type Answer, changed, columns, formatProblem, indented, unchanged } from "../output.ts";
import { commandLines } from "../review-text.ts";

async function replay(project: Project, id: string): Promise<Answer> {
  const result = await (await import("#core/landing/replay.ts")).replayTask(project, id);
  const { failure } = result;
  const problems = failure
    ? [
        {
          code: "replay-failed",
          message: `${result.id} no longer passes on tree ${result.tree}.\n${failure.output}`.trimEnd(),
          fix: `The full log is ${failure.log}`,
        },
      ]
    : [];
  const verdict = problems[0]
    ? formatProblem(problems[0])
    : changed(`${result.id} passes again on tree ${result.tree}.`);
  return {
    ok: !failure,
    json: { replay: result, problems },
    text: `${verdict}\n${indented(commandLines(result.commands))}`,
  };
}

function listed(tasks: Task[], heading: string): string {
  const rows = tasks.slice(0, 50).map(({ id, title, reason }) => [id, title + (reason ? ` (${reason})` : "")]);
  const more = tasks.length > rows.length ? `\n  and ${tasks.length - rows.length} more; --json lists them all` : "";
  return tasks.length > 0
    ? `${unchanged(`${count(tasks.length, "task")} ${heading}:`)}\n${columns(rows, "  ")}${more}`
    : "";
}

async function audit(project: Project, options: { replay?: string }): Promise<Answer> {
  if (options.replay) return replay(project, options.replay);
  const { proved, closed, imported, problems } = await auditLedger(project);
  const text = (): string =>
    [
      proved.length > 0
        ? changed(`${count(proved.length, "task")} proved: each landed with the code tree that its record says passed.`)
        : problems.length === 0 && unchanged("No landed task is there to prove."),
      listed(closed, "closed without code"),
      listed(imported, "imported, not proved"),
      ...problems.map((problem) => formatProblem(problem)),
    ]
      .filter(Boolean)
      .join("\n");
  const proofs = proved.map(({ id, commit, record }) => ({ id, commit, tree: record.tree }));
  return { ok: problems.length === 0, json: { proved: proofs, closed, imported, problems }, text };
}

export function register(program: Command): void {
  program
    .command("audit")
    .description("check that every done task landed with its evidence; works in a plain clone")
    .option("--replay <id>", "run that task's recorded commands again")
    .action(reading(audit));
}
