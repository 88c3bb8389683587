import type { Command } from "commander";
import type { Task } from "#core/ledger/task.ts";
import type { Project } from "#core/project/project.ts";
import type { Step } from "#features/teamshare/subtasks.ts";
import { reading } from "../action.ts";
import type { Answer } from "../output.ts";

type Subtasks = typeof import("#features/teamshare/subtasks.ts");

interface Flags {
  task?: string;
  undo?: boolean;
}

async function answer(
  project: Project,
  flags: Flags,
  act: (subtasks: Subtasks, task: Task) => Step[] | Promise<Step[]>,
): Promise<Answer> {
  const module = await import("#features/teamshare/subtasks.ts");
  const task = await module.ownTask(project, flags.task);
  const subtasks = await act(module, task);
  return { json: { task: task.id, subtasks }, text: module.stepLines(subtasks) };
}

export function registerSubtasks(teamshare: Command): void {
  const subtask = teamshare.command("subtask").description("a task's steps, which any worker may add and tick");
  const command = (usage: string, description: string): Command =>
    subtask.command(usage).description(description).option("--task <id>", "the ledger's task, if not your own");
  command("list", "show them").action(
    reading((project, flags: Flags) => answer(project, flags, ({ listSteps }, task) => listSteps(project, task))),
  );
  command("add <title...>", "add one").action(
    reading((project, words: string[], flags: Flags) =>
      answer(project, flags, ({ addStep }, task) => addStep(project, task, words.join(" "))),
    ),
  );
  command("done <number-or-title...>", "tick one off")
    .option("--undo", "take the tick away")
    .action(
      reading((project, words: string[], flags: Flags) =>
        answer(project, flags, ({ tickStep }, task) => tickStep(project, task, words.join(" "), !flags.undo)),
      ),
    );
}
