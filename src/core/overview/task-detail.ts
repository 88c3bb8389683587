import { taskUsage } from "../crew/work-record.ts";
import type { Usage } from "../harness/harness.ts";
import { readBrief } from "../ledger/brief.ts";
import { readTask } from "../ledger/ledger.ts";
import { type Report, readReport } from "../ledger/reports.ts";
import { latestReview, type RecordedReview, type Review, recordedReview } from "../ledger/reviews.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { readThread, type ThreadEntry } from "../ledger/threads.ts";
import { listDeferred, type StoredDeferred, withDeferred } from "../mail/deferred.ts";
import type { Project } from "../project/project.ts";

export interface ShownReview extends RecordedReview, Pick<Review, "holds" | "failure" | "log" | "files"> {
  /** False when only the editable record in the ledger says so, and this machine has no such run. */
  ranHere: boolean;
  /** The worker has reported another commit since, or the brief or the gates have changed. */
  stale: boolean;
}

/** All that it takes to answer "can I trust this?". */
export interface TaskDetail {
  task: Task;
  brief: string;
  report: Report | null;
  review: ShownReview | null;
  thread: ThreadEntry[];
  /** Null where no agent CLI has reported any. */
  usage: Usage | null;
}

async function rulesChanged(project: Project, task: Task, review: Review): Promise<boolean> {
  const { rulesOf } = await import("../review/candidate.ts");
  try {
    return rulesOf(project, task) !== review.rules;
  } catch {
    // A playbook that cannot be read any more is a change too, and the next review names it.
    return true;
  }
}

/** With the entries that a sandboxed worker has stored and nobody has applied yet. */
function wholeThread(project: Project, task: Task, stored: StoredDeferred[]): ThreadEntry[] {
  const thread = readThread(project, task.id);
  const waiting = stored.flatMap((change) =>
    change.kind === "thread" && sameId(change.task, task.id) ? { ...change.entry, from: change.seat } : [],
  );
  return [...thread, ...waiting.filter((entry) => !thread.some(({ id }) => id === entry.id))];
}

async function shownReview(project: Project, task: Task, report: Report | undefined): Promise<ShownReview | null> {
  const recorded = await recordedReview(project, task.id);
  const own = latestReview(project, task.id);
  // Another clone may have landed the task after our last run.
  const superseded = task.status === "done" && recorded?.batch && recorded.time > (own?.time ?? "");
  const review = superseded ? recorded : (own ?? recorded);
  if (!review) return null;
  const reportedAgain = task.status !== "done" && Boolean(report?.commit) && report?.commit !== review.commit;
  const stale =
    reportedAgain || (task.status === "review" && own !== undefined && (await rulesChanged(project, task, own)));
  return { holds: [], files: "", ...review, attempts: recorded?.attempts ?? [], ranHere: review === own, stale };
}

export async function taskDetail(project: Project, id: string): Promise<TaskDetail> {
  const stored = listDeferred(project);
  const { task, report = readReport(project, task.id) } = withDeferred(project, await readTask(project, id), stored);
  return {
    task,
    brief: readBrief(project, task),
    report: report ?? null,
    review: await shownReview(project, task, report),
    thread: wholeThread(project, task, stored),
    usage: taskUsage(project, task.id) ?? null,
  };
}
