import { taskRange } from "#core/landing/task-diff.ts";
import { readReport } from "#core/ledger/reports.ts";
import {
  commandOutcome,
  latestReview,
  mayLand,
  type ReviewHead,
  recordedReview,
  verdictLabel,
} from "#core/ledger/reviews.ts";
import type { Task } from "#core/ledger/task.ts";
import { sameId } from "#core/ledger/task-id.ts";
import { readThread } from "#core/ledger/threads.ts";
import type { Message } from "#core/mail/mailbox.ts";
import type { Project } from "#core/project/project.ts";
import { code } from "#system/markdown.ts";
import { type Step, stepOf } from "../subtasks.ts";
import type { Mirror } from "./mirrors.ts";

/** One thing that TeamShare should have. The same fact always has the same key. */
export type Update = { key: string } & ({ step: Step } | Remark);

export interface Remark {
  text: string;
  /** It is cut to fit one comment, where other text is split over several. */
  whole?: boolean;
  /** Who waits for the answer: a worker's open question, or the stuck task itself. */
  asks?: Message | "task";
}

export interface Outgoing {
  status: string | undefined;
  updates: Update[];
}

function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function evidence(project: Project, task: Task, review: ReviewHead | undefined): string {
  const commands = review?.commands.map(
    (command) => `- ${command.kind} ${code(command.run)}: ${commandOutcome(command)}`,
  );
  const summary = readReport(project, task.id)?.summary;
  return lines(
    review && `Verdict: ${verdictLabel(review)}. ${review.summary}\nCommit reviewed: ${review.commit}`,
    review?.approval && `Approved by ${review.approval.by}: ${review.approval.reason}`,
    commands?.join("\n"),
    summary && `The worker says: ${summary}`,
  );
}

/** Set while a task can go on only once a person has said how. It names this one occasion. */
export function stuckKey(project: Project, task: Task): string | undefined {
  if (task.status !== "blocked" || !task.branch) return undefined;
  const returns = readThread(project, task.id).filter(({ kind }) => kind === "rework").length;
  return `stuck ${readReport(project, task.id)?.id} ${returns}`;
}

async function ending(project: Project, task: Task): Promise<Outgoing> {
  const { id, status, reason = "no reason given" } = task;
  const said = (to: string, key: string, ...text: (string | false | undefined)[]): Outgoing => ({
    status: to,
    updates: [{ key: `${id} ${key}`, text: lines(...text), whole: true }],
  });
  if (status === "dropped") return said("open", `dropped ${reason}`, `Given up here: ${reason}`);
  if (status === "done") {
    // A status that was typed into the file is no landing.
    const landed = task.doneBy ? undefined : (await taskRange(project, task))?.[1];
    if (!landed) return said("in_review", "closed", `Closed here with nothing landed: ${reason}`);
    const review = (await recordedReview(project, id)) ?? latestReview(project, id);
    return said(
      "resolved",
      `landed ${landed}`,
      `Landed on ${project.config.base} as ${landed}.`,
      evidence(project, task, review),
    );
  }
  const review = status === "review" ? latestReview(project, id) : undefined;
  if (!review) return { status: status === "review" ? "in_review" : "in_progress", updates: [] };
  if (review.verdict === "FAIL") return { status: "in_progress", updates: [] };
  if (mayLand(review) && !review.pullRequest) return { status: "in_review", updates: [] };
  const held =
    review.verdict === "HOLD" ? "It lands once it is approved in the repository." : "It could not be checked.";
  const news = review.pullRequest ? `It waits in a pull request: ${review.pullRequest}` : `Not landed. ${held}`;
  return said(
    "in_review",
    `${review.commit} ${review.pullRequest ?? verdictLabel(review)}`,
    news,
    evidence(project, task, review),
  );
}

function stuck(project: Project, task: Task, key: string): Update {
  const text = lines(
    `[question] This task is blocked: ${task.reason ?? "no reason given"}`,
    "Reply here, and it goes back to the worker with your words.",
    evidence(project, task, latestReview(project, task.id)),
  );
  return { key, text, whole: true, asks: "task" };
}

/** All that TeamShare should have of a task by now, sent or not. The PM's and the owner's notes stay here. */
export async function outgoingOf(
  project: Project,
  task: Task,
  mirror: Mirror,
  questions: Message[],
): Promise<Outgoing> {
  const isWorker = (seat: string): boolean => seat === task.agent || Object.hasOwn(project.config.agents, seat);
  const updates = readThread(project, task.id).flatMap((entry): Update[] => {
    const step = stepOf(entry);
    if (step) return [{ key: entry.id, step }];
    return entry.kind === "note" && isWorker(entry.from) ? [{ key: entry.id, text: entry.text }] : [];
  });
  if (task.status === "todo") return { status: mirror.status && "open", updates };
  if (task.status === "blocked" && !task.branch) return { status: mirror.status, updates };
  for (const question of questions) {
    const stands = sameId(question.task ?? "", task.id) && isWorker(question.from) && task.status !== "done";
    if (stands) updates.push({ key: question.id, text: `[question] ${question.text}`, asks: question });
  }
  const key = stuckKey(project, task);
  const { status, updates: closing } = await ending(project, task);
  return {
    status,
    updates: [...updates, ...(key ? [stuck(project, task, key)] : []), ...(mirror.silent ? [] : closing)],
  };
}
