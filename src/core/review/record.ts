import { readText } from "#system/files.ts";
import { resolveCommit } from "#system/git.ts";
import { releaseSeat } from "../crew/release.ts";
import { announceVerdict } from "../ledger/announcements.ts";
import { findTask } from "../ledger/ledger.ts";
import { pinnedRef } from "../ledger/reports.ts";
import { renderReviewRecord } from "../ledger/review-record.ts";
import { type Review, reviewFile, storeLatestReview } from "../ledger/reviews.ts";
import { isOpen, type Task } from "../ledger/task.ts";
import { writeLedger } from "../ledger/write.ts";
import { ledgerPath, type Project } from "../project/project.ts";

/** The task's record in the ledger as it reads with this review added. */
export function recordWith(project: Project, task: Task, review: Review): { file: string; text: string } {
  const file = reviewFile(task.id);
  return { file, text: renderReviewRecord(task, review, readText(ledgerPath(project, file))) };
}

/** Stores verdicts, but for those whose task has landed or been reported again while they were being made. */
export async function recordReviews(project: Project, reviews: Review[]): Promise<void> {
  if (reviews.length === 0) return;
  const current = await writeLedger(project, async (writer) => {
    const stored: Review[] = [];
    for (const review of reviews) {
      const task = findTask(writer.ledger, review.task);
      if (!task || !isOpen(task) || (await resolveCommit(project.root, pinnedRef(task.id))) !== review.commit) continue;
      const { file, text } = recordWith(project, task, review);
      writer.write(file, text);
      storeLatestReview(project, review);
      await announceVerdict(project, task, review);
      stored.push(review);
    }
    return stored;
  });
  for (const { task, verdict } of current)
    if (verdict === "PASS" || verdict === "HOLD") await releaseSeat(project, task);
}
