import { join } from "node:path";
import { writeJson } from "#system/files.ts";
import { errorMessage, isDiskFull, isWriteDenied, Refusal } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import type { Report } from "../ledger/reports.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import type { ThreadEntry } from "../ledger/threads.ts";
import { projectRedactor } from "../project/local-files.ts";
import type { Project } from "../project/project.ts";
import { readMailFiles } from "./mail-files.ts";
import { mailFolder, mailSeats } from "./mailbox.ts";

/** A change to the ledger that is stored in its author's mail folder first, since a sandbox allows no more. */
export type Deferred = { id: string; task: string } & (
  | { kind: "report"; report: Report /** Made for the worker by a seat that may do so. */; onBehalf?: boolean }
  | { kind: "thread"; entry: ThreadEntry }
);

export type StoredDeferred = Deferred & { seat: string };

export function deferredFolder(project: Project, seat: string): string {
  return mailFolder(project, seat, "deferred");
}

export function deferredFile(project: Project, { seat, id }: Pick<StoredDeferred, "seat" | "id">): string {
  return join(deferredFolder(project, seat), `${id}.json`);
}

function textOf(change: Deferred): string {
  return change.kind === "thread" ? change.entry?.text : change.report?.summary;
}

/** The text is redacted now, since whoever applies it later does not know the secrets of its author's environment. */
export function defer(project: Project, change: Deferred, seat: string = project.actor.name): void {
  const text = projectRedactor(project)(textOf(change));
  const redacted =
    change.kind === "thread" ? { entry: { ...change.entry, text } } : { report: { ...change.report, summary: text } };
  writeJson(deferredFile(project, { seat, id: change.id }), { ...change, ...redacted });
}

/** Oldest first. */
export function listDeferred(project: Project): StoredDeferred[] {
  return mailSeats(project)
    .flatMap((seat) =>
      readMailFiles<Deferred>(project, deferredFolder(project, seat), ["id", "task", "kind"]).map((change) => ({
        ...change,
        seat,
      })),
    )
    .filter((change) => /^\w+$/.test(change.id) && typeof textOf(change) === "string")
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Whether a stored report still counts: its task is open and, unless made on behalf, still with that seat. */
export function reportStands(project: Project, task: Task, change: StoredDeferred & { kind: "report" }): boolean {
  if (task.status === "done" || task.status === "dropped") return false;
  const mayActForOthers = change.onBehalf && !Object.hasOwn(project.config.agents, change.seat);
  return mayActForOthers || (task.agent === change.seat && task.status !== "todo");
}

export function statusAfter(report: Report): "review" | "blocked" {
  return report.status === "done" ? "review" : "blocked";
}

export function reasonAfter(report: Report): string | undefined {
  return (report.status === "blocked" && oneLine(report.summary, 200)) || undefined;
}

/** The task as it will be once the stored changes are applied, with its report if one is among them. */
export function withDeferred(project: Project, task: Task, changes: StoredDeferred[]): { task: Task; report?: Report } {
  const last = changes.findLast(
    (change) => change.kind === "report" && sameId(change.task, task.id) && reportStands(project, task, change),
  );
  if (last?.kind !== "report") return { task };
  return { task: { ...task, status: statusAfter(last.report), reason: reasonAfter(last.report) }, report: last.report };
}

/** Applies all stored changes, and gives those that it applied. Where the ledger cannot be written now, they stay stored. */
export async function applyDeferredIfPossible(project: Project): Promise<StoredDeferred[]> {
  try {
    if (listDeferred(project).length === 0) return [];
    return await (await import("./deferred-apply.ts")).applyStored(project);
  } catch (error) {
    if (isDiskFull(error)) project.observer.notice(`Stored reports and notes have to wait. ${errorMessage(error)}`);
    if (error instanceof Refusal || isWriteDenied(error) || isDiskFull(error)) return [];
    throw error;
  }
}
