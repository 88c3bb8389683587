import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { reading } from "../action.ts";
import { type Answer, type Cell, columns, formatProblem } from "../output.ts";

function list(project: Project): Answer {
  const playbooks = project.playbooks.flatMap((entry) => ("problems" in entry ? [] : entry));
  const problems = project.playbooks.flatMap((entry) => ("problems" in entry ? entry.problems : []));
  const rows = playbooks.map(({ name, file, description = "" }): Cell[] => [
    ["bold", name],
    ["dim", file ?? "built in"],
    description,
  ]);
  return {
    ok: problems.length === 0,
    json: { playbooks, problems },
    text: [columns(rows), ...problems.map((problem) => formatProblem(problem))].join("\n"),
  };
}

async function runHooks(project: Project): Promise<undefined> {
  await (await import("#core/hooks/runner.ts")).runStoredHooks(project);
}

export function register(program: Command): void {
  program.command("playbooks").description("list the playbooks that a task can follow").action(reading(list));

  program.command("run-hooks", { hidden: true }).action(reading(runHooks, { tolerateBadConfig: true }));
}
