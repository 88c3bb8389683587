import { readReport } from "../ledger/reports.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { readThread } from "../ledger/threads.ts";
import { reasonAfter } from "../mail/deferred.ts";
import { type Message, unreadMail } from "../mail/mailbox.ts";
import { openQuestions } from "../mail/send.ts";
import type { Project } from "../project/project.ts";

// A worker that asks a question often reports itself blocked as well. One answer is to end both.

/** What a task's worker has asked about it, and nobody has answered. */
export function questionsAbout(project: Project, { id, agent }: Task): Message[] {
  return openQuestions(project, agent ? [agent] : []).filter(({ task = "" }) => sameId(task, id));
}

/** The id of the worker's report that blocks a task. Undefined where someone else has blocked it. */
export function blockingReport(project: Project, { id, status, reason }: Task): string | undefined {
  const report = status === "blocked" && reason ? readReport(project, id) : undefined;
  return report && reasonAfter(report) === reason ? report.id : undefined;
}

/** Whether a worker has all of its answers by now, and had not seen the last when it reported itself blocked. */
export function isAnswered(project: Project, task: Task): boolean {
  const { id, status, agent } = task;
  if (status !== "blocked" || !agent) return false;
  // A return is an entry too, so each answer causes at most one.
  const last = readThread(project, id).findLast(({ kind }) => kind !== "note");
  const report = last?.kind === "answer" && last.from !== agent && blockingReport(project, task);
  if (!report || questionsAbout(project, task).length > 0) return false;
  return last.id > report || unreadMail(project, agent).some((message) => message.id === last.id);
}
