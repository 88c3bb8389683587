import { existsSync } from "node:fs";
import { timeId } from "#system/ids.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { checkSize, timestamp } from "#system/text.ts";
import { readTask } from "../ledger/ledger.ts";
import type { ThreadEntry } from "../ledger/threads.ts";
import { type Project, requireBaseCheckout } from "../project/project.ts";
import { may } from "../project/rights.ts";
import { applyDeferredIfPossible, defer, deferredFile } from "./deferred.ts";

export function checkText(text: string): void {
  checkSize("message", Buffer.byteLength(text));
  if (!text.trim()) refuse(USAGE, "The text is empty.", "Give it in quotes, or give - to read it from standard input.");
}

/** Stores an entry for a task's thread, and writes it there if it can. Says whether it could. */
export async function addToThread(project: Project, task: string, entry: ThreadEntry): Promise<boolean> {
  defer(project, { id: entry.id, task, kind: "thread", entry });
  await applyDeferredIfPossible(project);
  return !existsSync(deferredFile(project, { seat: project.actor.name, id: entry.id }));
}

export async function addNote(
  project: Project,
  id: string,
  text: string,
  entryId: string = timeId(),
): Promise<ThreadEntry & { task: string; applied: boolean }> {
  checkText(text);
  // A worker can do nothing about the owner's checkout, so its note waits instead.
  if (may(project, "plan")) await requireBaseCheckout(project);
  const task = await readTask(project, id);
  const entry: ThreadEntry = { id: entryId, time: timestamp(), from: project.actor.name, kind: "note", text };
  return { ...entry, task: task.id, applied: await addToThread(project, task.id, entry) };
}
