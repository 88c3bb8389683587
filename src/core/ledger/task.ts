export const STATUSES = ["todo", "wip", "review", "done", "blocked", "dropped"] as const;
export const PRIORITIES = ["low", "medium", "high", "urgent"] as const;

export type Status = (typeof STATUSES)[number];
export type Priority = (typeof PRIORITIES)[number];

/** A task's front matter. */
export interface TaskFields {
  id: string;
  title: string;
  status: Status;
  priority: Priority;
  agent: string | null;
  deps: string[];
  labels: string[];
  category: string | null;
  scope: string[];
  /** Existing tests that the task is meant to change. */
  mayChange: string[];
  branch: string | null;
  /** Acceptance must also fail without the change. */
  strong?: boolean;
  /** The title of the landing commit. */
  commitTitle?: string;
  playbook?: string;
  /** Why it is blocked or dropped, or was closed. */
  reason?: string;
  /** When it became done. */
  finished?: string;
  /** Set where `done` has no landing behind it. */
  doneBy?: "close" | "import";
  /** Where outside this project the brief's text comes from. */
  remote?: string;
  /** Commits that landed or reverted it under an earlier id. */
  landings?: string[];
}

/** Readings of the ledger share these and their lists, so none is ever changed in place. */
export interface Task extends TaskFields {
  /** Relative to the checkout. */
  file: string;
}

/** Only the fields that a file sets. */
export type WrittenFields = Pick<TaskFields, "id" | "title"> & Partial<TaskFields>;

/** New values for some fields. Null removes a field. */
export type TaskPatch = { [Key in Exclude<keyof TaskFields, "id">]?: TaskFields[Key] | null };

export function completeTask(fields: WrittenFields, file: string): Task {
  const task: Task = {
    id: fields.id,
    title: fields.title,
    status: "todo",
    priority: "medium",
    agent: null,
    deps: [],
    labels: [],
    category: null,
    scope: [],
    mayChange: [],
    branch: null,
    file,
    finished: undefined,
  };
  return Object.assign(task, fields);
}

export function isOpen({ status }: Task): boolean {
  return status !== "done" && status !== "dropped";
}

/** For a stable sort of tasks that are in id order already. */
export function byUrgency(a: Task, b: Task): number {
  return PRIORITIES.indexOf(b.priority) - PRIORITIES.indexOf(a.priority);
}

/** Of two that finished at the same time, the later id comes first. */
export function newestFinished(tasks: Task[], limit: number): Task[] {
  const time = (task: Task): string => task.finished ?? "";
  const newerFirst = (a: Task, b: Task): number => (time(a) === time(b) ? 0 : time(a) < time(b) ? 1 : -1);
  const finished = tasks.filter((task) => !isOpen(task)).reverse();
  // Nothing older than the oldest of any `limit` of them can be among the newest, which leaves few to sort.
  const oldest = finished.slice(0, limit).map(time).sort()[0] ?? "";
  return finished
    .filter((task) => time(task) >= oldest)
    .sort(newerFirst)
    .slice(0, limit);
}

/** How a finished task ended, where that was not by landing. */
export function endingOf(task: Task): string | undefined {
  const why = task.reason ? `: ${task.reason}` : "";
  if (task.status === "dropped") return `dropped${why}`;
  if (task.status !== "done" || !task.doneBy) return undefined;
  return task.doneBy === "close" ? `closed without code${why}` : "imported, not proved";
}
