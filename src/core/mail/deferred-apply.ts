import { remove } from "#system/files.ts";
import { isAncestor, resolveCommit, updateRefs } from "#system/git.ts";
import { errorText, isDiskFull, Refusal } from "#system/problems.ts";
import { readTask, requireTask } from "../ledger/ledger.ts";
import { pinnedRef, writeReport } from "../ledger/reports.ts";
import { forgetLatestReview, latestReview } from "../ledger/reviews.ts";
import { appendToThread } from "../ledger/threads.ts";
import type { LedgerWriter } from "../ledger/write.ts";
import { type RecordWriter, writeRecords } from "../ledger/write-records.ts";
import { announce } from "../project/events.ts";
import { projectRedactor } from "../project/local-files.ts";
import type { Project } from "../project/project.ts";
import { deferredFile, listDeferred, reasonAfter, reportStands, type StoredDeferred, statusAfter } from "./deferred.ts";

type Stored<Kind extends StoredDeferred["kind"]> = Extract<StoredDeferred, { kind: Kind }>;

async function applyEntry(writer: RecordWriter, { task, seat, entry }: Stored<"thread">): Promise<void> {
  const text = projectRedactor(writer.project)(entry.text);
  appendToThread(writer, await readTask(writer.project, task), { ...entry, from: seat, text });
}

/** Each step can be repeated, so a kill at any point loses and doubles nothing. */
async function applyReport(writer: LedgerWriter, change: Stored<"report">): Promise<void> {
  const { project } = writer;
  const task = requireTask(writer.ledger, change.task);
  const report = { ...change.report, seat: change.seat, summary: projectRedactor(project)(change.report.summary) };
  writeReport(writer, task, report);
  if (!reportStands(project, task, change)) return;
  if (report.commit && /^[0-9a-f]+$/.test(report.commit)) {
    const pin = pinnedRef(task.id);
    const old = await resolveCommit(project.root, pin);
    // After an amend or a reset, nothing else holds the commit that an earlier review names.
    const isReplaced = old && !(await isAncestor(project.root, old, report.commit));
    const kept = isReplaced ? [`update refs/team/replaced/${task.id}/${old.slice(0, 12)} ${old}`] : [];
    await updateRefs(project.root, [...kept, `update ${pin} ${report.commit}`]);
  }
  // A new claim is owed a new verdict, even on the same commit; one that passed stays good for its commit.
  const review = latestReview(project, task.id);
  if (review && (review.commit !== report.commit || review.verdict !== "PASS")) forgetLatestReview(project, task.id);
  const reason = reasonAfter(report) ?? null;
  const patch = { status: statusAfter(report), reason, ...(report.commit && { branch: report.branch }) };
  const reported = writer.patch(task.id, patch);
  await announce(project, "report", () => ({ id: `report-${change.id}`, task: reported, report }));
}

async function applyEach<Change extends StoredDeferred>(
  project: Project,
  changes: Change[],
  apply: (change: Change) => Promise<void>,
): Promise<Change[]> {
  const applied: Change[] = [];
  for (const change of changes) {
    try {
      await apply(change);
    } catch (error) {
      // It waits for its task to be mended, and holds up no other.
      if (!(error instanceof Refusal) || isDiskFull(error)) throw error;
      if (change.seat === project.actor.name) project.observer.notice(errorText(error));
      continue;
    }
    remove(deferredFile(project, change));
    applied.push(change);
  }
  return applied;
}

export async function applyStored(project: Project): Promise<StoredDeferred[]> {
  const entries = (): Stored<"thread">[] => listDeferred(project).filter((change) => change.kind === "thread");
  const reports = (): Stored<"report">[] => listDeferred(project).filter((change) => change.kind === "report");
  const applied: StoredDeferred[] = await writeRecords(project, (writer) =>
    applyEach(project, entries(), (change) => applyEntry(writer, change)),
  );
  if (reports().length === 0) return applied;
  const { writeLedger } = await import("../ledger/write.ts");
  return applied.concat(
    await writeLedger(project, (writer) => applyEach(project, reports(), (change) => applyReport(writer, change))),
  );
}
