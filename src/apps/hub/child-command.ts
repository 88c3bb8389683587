import type { Project } from "#core/project/project.ts";
import { childEnvironment } from "#system/environment.ts";
import { exec } from "#system/exec.ts";
import { type Problem, refuse } from "#system/problems.ts";
import { selfCommand } from "#system/self.ts";
import { oneLine } from "#system/text.ts";

export interface CommandDocument extends Record<string, unknown> {
  ok: boolean;
  problems?: Problem[];
}

/** Runs a command as the project's actor in a process of its own, where it holds up nobody else's call. */
export async function runAsChild(project: Project, [command = "", ...args]: string[]): Promise<CommandDocument> {
  const [program, ...words] = selfCommand(command, "--json", ...args);
  const env = childEnvironment({ TEAM_SEAT: project.actor.name, TEAM_PROJECT: project.id });
  const { stdout, stderr } = await exec(program, words, { cwd: project.root, env });
  try {
    return JSON.parse(stdout.toString());
  } catch {
    const message = `team ${command} ended without an answer. ${oneLine(stderr.slice(-300))}`;
    return refuse("interrupted", message.trim(), "Nothing is lost. Ask for the same again.");
  }
}
