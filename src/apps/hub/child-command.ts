import type { Project } from "#core/project/project.ts";
import { childEnvironment } from "#system/environment.ts";
import { type CommandDocument, runOwnCommand } from "#system/own-command.ts";

/** Runs a command as the project's actor in a process of its own, where it holds up nobody else's call. */
export function runAsChild(project: Project, words: string[]): Promise<CommandDocument> {
  const env = childEnvironment({ TEAM_SEAT: project.actor.name, TEAM_PROJECT: project.id });
  return runOwnCommand(words, { cwd: project.root, env });
}
