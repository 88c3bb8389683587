import { remove } from "#system/files.ts";
import { updateRefs } from "#system/git.ts";
import { Refusal } from "#system/problems.ts";
import { requireTask } from "../ledger/ledger.ts";
import { pinnedRef, writeReport } from "../ledger/reports.ts";
import { forgetLatestReview, latestReview } from "../ledger/reviews.ts";
import { appendToThread } from "../ledger/threads.ts";
import { type LedgerWriter, writeLedger } from "../ledger/write.ts";
import { announce } from "../project/events.ts";
import { projectRedactor } from "../project/local-files.ts";
import type { Project } from "../project/project.ts";
import { deferredFile, listDeferred, reasonAfter, reportStands, type StoredDeferred, statusAfter } from "./deferred.ts";

/** Each step can be repeated, so a kill at any point loses and doubles nothing. */
async function apply(writer: LedgerWriter, change: StoredDeferred): Promise<void> {
  const { project } = writer;
  const redact = projectRedactor(project);
  const task = requireTask(writer.ledger, change.task);
  if (change.kind === "thread") {
    appendToThread(writer, task, { ...change.entry, from: change.seat, text: redact(change.entry.text) });
    return;
  }
  const report = { ...change.report, seat: change.seat, summary: redact(change.report.summary) };
  writeReport(writer, task, report);
  if (!reportStands(project, task, change)) return;
  if (report.commit && /^[0-9a-f]+$/.test(report.commit)) {
    await updateRefs(project.root, [`update ${pinnedRef(task.id)} ${report.commit}`]);
  }
  // A new claim is owed a new verdict, even on the same commit; one that passed stays good for its commit.
  const review = latestReview(project, task.id);
  if (review && (review.commit !== report.commit || review.verdict !== "PASS")) forgetLatestReview(project, task.id);
  const reason = reasonAfter(report) ?? null;
  const patch = { status: statusAfter(report), reason, ...(report.commit && { branch: report.branch }) };
  const reported = writer.patch(task.id, patch);
  await announce(project, "report", () => ({ id: `report-${change.id}`, task: reported, report }));
}

export function applyStored(project: Project): Promise<StoredDeferred[]> {
  return writeLedger(project, async (writer) => {
    const applied: StoredDeferred[] = [];
    for (const change of listDeferred(project)) {
      try {
        await apply(writer, change);
      } catch (error) {
        // It waits for its task to be mended, and holds up no other.
        if (error instanceof Refusal) continue;
        throw error;
      }
      remove(deferredFile(project, change));
      applied.push(change);
    }
    return applied;
  });
}
