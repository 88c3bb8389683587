import { existsSync } from "node:fs";
import { readWork } from "#core/crew/work-record.ts";
import { findTask, readTask } from "#core/ledger/ledger.ts";
import { attemptsIn } from "#core/ledger/review-record.ts";
import { latestReview, reviewFile } from "#core/ledger/reviews.ts";
import { taskDetail } from "#core/overview/task-detail.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import { deliversReport } from "#core/project/playbooks.ts";
import { ledgerPath, type Project } from "#core/project/project.ts";
import { latestCommand, runningCommands } from "#core/review/running-commands.ts";
import { readTail, readText } from "#system/files.ts";
import { noteOf } from "./board-views.ts";
import type { Attempt, GateLog, TaskView } from "./contract.ts";
import type { Scene } from "./scene.ts";

const LOG_BYTES = 64_000;

export async function taskView(project: Project, id: string, scene: () => Promise<Scene>): Promise<TaskView> {
  const detail = await taskDetail(project, id);
  const { task } = detail;
  const ledger = task.deps.length > 0 ? (await scene()).ledger : undefined;
  return {
    ...detail,
    deps: task.deps.map((dependency) => ({ id: dependency, status: ledger && findTask(ledger, dependency)?.status })),
    rounds: readWork(project, task.id).rounds.length,
    findings: deliversReport(project, task),
    note: noteOf(task),
  };
}

export async function attemptsView(project: Project, typedId: string): Promise<Attempt[]> {
  const { id } = await readTask(project, typedId);
  const record = readText(ledgerPath(project, reviewFile(id))) ?? "";
  return attemptsIn(record).flatMap((attempt) => {
    const [heading, verdict, reason = null, commit = "", time = ""] =
      /^\s*## (PASS|FAIL|HOLD|ERROR)(?: (\S+))? · (\w+) · (\S+)/.exec(attempt) ?? [];
    return heading ? ({ verdict, reason, commit, time, text: attempt.slice(heading.length).trim() } as Attempt) : [];
  });
}

function logTail(project: Project, log: string): string {
  // More is redacted than is kept, so that the cut cannot leave half a secret behind.
  const text = projectRedactor(project)(readTail(log, 2 * LOG_BYTES));
  return text.length > LOG_BYTES ? `…\n${text.slice(-LOG_BYTES).replace(/^.*\n(?=.)/, "")}` : text;
}

/** The command that runs for a task now, whoever started it. Else the one that failed its review, or the last that ran. */
export async function logView(project: Project, typedId: string): Promise<GateLog | null> {
  const { id } = await readTask(project, typedId);
  const now = runningCommands(project).find(({ tasks }) => tasks.includes(id));
  const review = latestReview(project, id);
  const failed = review?.log && { command: review.commands.at(-1)?.run ?? "", label: id, log: review.log };
  const shown = now ?? (failed || latestCommand(project, id));
  if (!shown || (!now && !existsSync(shown.log))) return null;
  const { command, label, log } = shown;
  return { command: projectRedactor(project)(command), label, live: now !== undefined, text: logTail(project, log) };
}
