import { existsSync } from "node:fs";
import { z } from "zod";
import { reportTask } from "#core/crew/report.ts";
import { workFolder } from "#core/crew/work-record.ts";
import { acceptanceScript } from "#core/ledger/acceptance.ts";
import { readBrief } from "#core/ledger/brief.ts";
import { requirePlaybook } from "#core/project/playbooks.ts";
import { baseRef } from "#core/project/project.ts";
import { acceptanceProgram, splitCommands } from "#core/review/acceptance-commands.ts";
import { ownTask } from "#features/teamshare/subtasks.ts";
import { bashCommand } from "#system/bash.ts";
import { readTail, removeFile } from "#system/files.ts";
import { git, gitList, gitOptional, resolveCommit, tryGit, uncommittedPaths } from "#system/git.ts";
import { runLogged } from "#system/logged-run.ts";
import { oneLine } from "#system/text.ts";
import { type Tool, tool, type Workplace } from "./tool.ts";

const OUTPUT_BYTES = 8000;

export async function commitAll({ cwd }: Workplace, message: string): Promise<void> {
  const merging = await resolveCommit(cwd, "MERGE_HEAD");
  if (!merging && (await uncommittedPaths(cwd)).length === 0) return;
  const unresolved = merging && (await gitList(cwd, ["diff", "--name-only", "-z", "--diff-filter=U"]));
  const marked =
    unresolved?.length &&
    (await gitOptional(cwd, ["--literal-pathspecs", "grep", "-l", "-e", "^<<<<<<< ", "--", ...unresolved]));
  if (marked) throw new Error(`Resolve the conflicts first, in:\n${marked}`);
  await git(cwd, ["add", "--all"]);
  await git(cwd, ["commit", "--quiet", "--message", oneLine(message, 72)]);
}

/** Runs what the review will, from the ledger. The model can name no command of its own. */
async function runChecks({ project, cwd }: Workplace): Promise<string> {
  const task = await ownTask(project);
  const { setup, gates, limits } = project.config;
  const { commands } = await splitCommands(acceptanceScript(readBrief(project, task)));
  const checks = [...(setup ? [setup] : []), ...gates, ...requirePlaybook(project, task).gates].map(
    ({ run, timeout }) => ({ name: run, run, timeout }),
  );
  if (commands.length > 0)
    checks.push({ name: "acceptance", run: acceptanceProgram(commands, "/dev/null"), timeout: limits.acceptance });
  const log = workFolder(project, task.id, "checks.log");
  const results: string[] = [];
  for (const { name, run, timeout } of checks) {
    removeFile(log);
    const finish = project.observer.step(name, log);
    const env = { LLM_API_KEY: undefined, TEAM_PORT: process.env.TEAM_PORT };
    const { exitCode, timedOut } = await runLogged({ command: bashCommand(run), cwd, log, timeoutMs: timeout, env });
    finish();
    if (exitCode === 0 && !timedOut) results.push(`passed: ${name}`);
    else
      return [
        ...results,
        `${timedOut ? "timed out" : `exit ${exitCode}`}: ${name}`,
        existsSync(log) ? readTail(log, OUTPUT_BYTES) : "",
      ].join("\n");
  }
  return results.join("\n") || "The project has no gates, and the task no acceptance.";
}

async function mergeBase(place: Workplace): Promise<string> {
  await commitAll(place, `Work on ${place.project.actor.task}`);
  const { stdout, stderr } = await tryGit(place.cwd, ["merge", "--no-edit", baseRef(place.project)]);
  return `${stdout}${stderr}`;
}

const report = z.object({
  status: z
    .enum(["in_review", "resolved", "blocked", "in_progress"])
    .describe("in_review when you are done, blocked when you cannot go on."),
  summary: z.string().default("").describe("What you changed and ran, or what is in the way."),
});

async function updateTask({ status, summary }: z.output<typeof report>, place: Workplace): Promise<string> {
  if (status === "in_progress") return "It is in progress already.";
  const task = await ownTask(place.project);
  const blocked = status === "blocked";
  // What cannot be committed stays in the worktree, and must not keep a blocker from being told.
  await commitAll(place, task.title).catch((error) => blocked || Promise.reject(error));
  await reportTask(place.project, { id: task.id, summary, blocked });
  place.finished = true;
  return blocked ? "Reported as blocked." : "Reported. It is resolved only if its review passes and it lands.";
}

export const WORK_TOOLS: Tool[] = [
  tool(
    "run_gates",
    "Run the project's setup and gates, and the task's acceptance, in the worktree.",
    z.object({}),
    (_, place) => runChecks(place),
  ),
  tool(
    "merge_base",
    "Commit your changes and merge the base branch in. Resolve conflicts by editing.",
    z.object({}),
    (_, place) => mergeBase(place),
  ),
  tool("update_task", "Commit all changes and report your task. This ends your work.", report, updateTask),
];
