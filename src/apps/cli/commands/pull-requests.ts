import type { Command } from "commander";
import { type Watched, watchPullRequests } from "#core/landing/watch.ts";
import type { Project } from "#core/project/project.ts";
import { writing } from "../action.ts";
import type { Answer } from "../output.ts";

const NEWS: Partial<Record<Watched["outcome"], string>> = {
  landed: "is done: its pull request was merged.",
  returned: "goes back, for what its pull request asks.",
  told: "has news on its pull request, and the PM was told.",
};

async function follow(project: Project, ids: string[]): Promise<Answer> {
  const watched = await watchPullRequests(project, ids);
  const lines = watched.flatMap(({ task, outcome }) => (NEWS[outcome] ? `${task} ${NEWS[outcome]}` : []));
  return { json: { watched }, text: lines.join("\n") };
}

export function register(program: Command): void {
  program.command("follow-pull-requests <ids...>", { hidden: true }).action(writing(follow));
}
