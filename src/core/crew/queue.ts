import { listFolder, readRecord, remove, writeJson } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import type { Task } from "../ledger/task.ts";
import { idKey } from "../ledger/task-id.ts";
import { type Project, statePath } from "../project/project.ts";

/** A wish to start a task. */
export interface WorkRequest {
  id: string;
  /** Only this seat will do. */
  seat?: string;
  model?: string;
}

export interface Queued extends WorkRequest {
  rework: boolean;
  /** A time id. */
  order: string;
}

export function queueFolder(project: Project): string {
  return statePath(project, "queue");
}

function entryFile(project: Project, id: string): string {
  return `${queueFolder(project)}/${idKey(id)}.json`;
}

export function queuedEntry(project: Project, id: string): Queued | undefined {
  return readRecord<Queued>(entryFile(project, id), "id", "order");
}

/** A task that is there already keeps its place. */
export function enqueue(project: Project, request: WorkRequest, rework: boolean): void {
  const old = queuedEntry(project, request.id);
  const entry: Queued = { ...request, rework, order: old?.order ?? timeId() };
  // A write would wake whoever watches the queue, and they would ask again.
  if (JSON.stringify(entry) !== JSON.stringify(old)) writeJson(entryFile(project, request.id), entry);
}

export function dequeue(project: Project, id: string): void {
  remove(entryFile(project, id));
}

/** Rework first, then oldest first. */
export function readQueue(project: Project): Queued[] {
  return listFolder(queueFolder(project))
    .flatMap((name) => queuedEntry(project, name.replace(/\.json$/, "")) ?? [])
    .sort((a, b) => Number(b.rework) - Number(a.rework) || (a.order < b.order ? -1 : 1));
}

/** False once the task has been given another status by other means. */
export function stillWaits({ rework }: Queued, task: Task | undefined): task is Task {
  return task?.status === "wip" || (!rework && task?.status === "todo");
}
