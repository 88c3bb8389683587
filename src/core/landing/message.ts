import { git } from "#system/git.ts";
import { acceptedMessage } from "../ledger/commit-message.ts";
import type { Task } from "../ledger/task.ts";
import type { Project } from "../project/project.ts";
import { REVERT_TRAILER, TASK_TRAILER } from "./trailers.ts";

const CONVENTIONAL_TYPES: Record<string, string> = {
  bug: "fix",
  fix: "fix",
  feature: "feat",
  feat: "feat",
  docs: "docs",
  test: "test",
  refactor: "refactor",
  perf: "perf",
};

/** The title as Conventional Commits would have it. Without a label to go by, it claims the least. */
function conventionalTitle({ title, labels }: Task): string {
  const type = Object.entries(CONVENTIONAL_TYPES).find(([label]) => labels.includes(label))?.[1] ?? "chore";
  return `${type}: ${title.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase()).replace(/\.$/, "")}`;
}

async function messageWith(
  project: Project,
  titles: string[],
  body: string,
  trailer: string,
  fix: string,
): Promise<string> {
  const candidates = titles.map((title) => `${[title, body, trailer].filter(Boolean).join("\n\n")}\n`);
  const message = await acceptedMessage(project, candidates, fix);
  if (candidates.includes(message)) return message;
  // The hook has edited it, and an audit must still find the trailer in the last paragraph.
  return `${await git(project.root, ["interpret-trailers", "--no-divider", "--if-exists", "addIfDifferent", "--trailer", trailer], { input: message })}\n`;
}

export function landingMessage(project: Project, task: Task): Promise<string> {
  const titles = task.commitTitle ? [task.commitTitle] : [task.title, conventionalTitle(task)];
  const fix = `Give a title that it accepts: team set ${task.id} --commit-title "…"`;
  return messageWith(project, titles, "", `${TASK_TRAILER}: ${task.id}`, fix);
}

export function revertMessage(
  project: Project,
  task: Task,
  landing: string,
  title: string | undefined,
): Promise<string> {
  const titles = title ? [title] : [`Revert "${task.title}"`, `revert: undo ${task.id}`, `chore: revert ${task.id}`];
  const fix = `Give a title that it accepts: team revert ${task.id} --message "…"`;
  return messageWith(project, titles, `This reverts commit ${landing}.`, `${REVERT_TRAILER}: ${task.id}`, fix);
}
