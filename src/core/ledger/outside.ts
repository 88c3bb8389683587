import { childEnvironment } from "#system/environment.ts";
import { exec } from "#system/exec.ts";
import type { Problem } from "#system/problems.ts";
import { selfCommand } from "#system/self.ts";
import type { Project } from "../project/project.ts";
import { teamHome } from "../project/state-folder.ts";
import type { Task } from "./task.ts";

export type Objection = Problem & { task: string };

/**
 * Has the tasks that came from outside brought up to date, and gives what speaks against going on with any of them.
 * Their sources are unknown here, so a command of its own asks. It may drop a task: hold no crew or ledger lock.
 */
export async function checkOutside(project: Project, tasks: Task[]): Promise<Objection[]> {
  const ids = tasks.filter(({ remote }) => remote).map(({ id }) => id);
  if (ids.length === 0) return [];
  const [program, ...args] = selfCommand("check-outside", "--json", "--", ...ids);
  const env = childEnvironment({ TEAM_HOME: teamHome() });
  const { exitCode, stdout } = await exec(program, args, { cwd: project.root, env });
  if (exitCode === 0) return JSON.parse(stdout.toString()).objections;
  const cutShort = { code: "crashed", message: "Its source could not be asked.", fix: "Run the same command again." };
  const problems: Problem[] = stdout.length > 0 ? JSON.parse(stdout.toString()).problems : [cutShort];
  return ids.flatMap((task) => problems.map((problem) => ({ ...problem, task })));
}
