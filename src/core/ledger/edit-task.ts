import { joinFrontMatter, splitFrontMatter } from "#system/front-matter.ts";
import { refuse } from "#system/problems.ts";
import type { Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { requireTask } from "./ledger.ts";
import { checkTaskChange, tidyPatch } from "./patch-rules.ts";
import { completeTask, isOpen, type Task, type TaskPatch } from "./task.ts";
import { parseTask, patchTask } from "./task-file.ts";
import { sameId } from "./task-id.ts";
import { writeLedger } from "./write.ts";

export type ListField = "deps" | "labels" | "scope" | "mayChange";
export type ListChanges = Partial<Record<ListField, string[]>>;

export interface TaskEdit {
  set?: TaskPatch;
  add?: ListChanges;
  remove?: ListChanges;
  /** More acceptance commands. */
  accept?: string[];
  /** A new text for the whole file, accepted only while the file still reads as `was`. */
  text?: { was: string; now: string };
}

function patchOf(task: Task, { set = {}, add = {}, remove = {} }: TaskEdit): TaskPatch {
  const patch = { ...set };
  for (const field of ["deps", "labels", "scope", "mayChange"] as const) {
    if (!add[field] && !remove[field]) continue;
    const same = field === "deps" ? sameId : Object.is;
    const items = [...(set[field] ?? task[field]), ...(add[field] ?? [])];
    patch[field] = [...new Set(items)].filter((item) => !remove[field]?.some((gone) => same(gone, item)));
  }
  if (set.status && set.status !== task.status) {
    // These describe the status that the task is leaving.
    if (task.status === "blocked" || !isOpen(task)) patch.reason ??= null;
    if (task.status === "done") Object.assign(patch, { doneBy: null, finished: null });
  }
  return patch;
}

/** `onUnchanged` is called when the file says all that already. */
export async function editTask(project: Project, id: string, edit: TaskEdit, onUnchanged?: () => void): Promise<Task> {
  authorize(project, "plan");
  const acceptance = edit.accept?.length ? await import("./acceptance.ts") : undefined;
  return writeLedger(project, (writer) => {
    const old = requireTask(writer.ledger, id);
    return writer.rewrite(old, (current) => {
      if (edit.text && edit.text.was !== current) {
        refuse(
          "changed-meanwhile",
          `${old.file} has changed since you opened it.`,
          "Load it again and redo your edit.",
        );
      }
      const patch = tidyPatch(project, writer.ledger, patchOf(old, edit));
      const parts = splitFrontMatter(patchTask(edit.text?.now ?? current, patch));
      if (acceptance) parts.body = acceptance.addAcceptance(parts.body, edit.accept ?? []);
      const text = joinFrontMatter(parts);
      const task = completeTask(parseTask(text, old.file), old.file);
      if (task.id !== old.id) refuse("id-changed", "A task keeps its id.", `Put the line back: id: ${old.id}`);
      checkTaskChange(project, writer.ledger, old, task);
      if (text === current) onUnchanged?.();
      return text;
    });
  });
}
