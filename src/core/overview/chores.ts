import type { Problem } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { type Queued, stillWaits } from "../crew/queue.ts";
import { findRoom } from "../crew/room.ts";
import { localSeat, wantOf } from "../crew/room-reading.ts";
import { unmetDependencies } from "../ledger/dependencies.ts";
import { findTask } from "../ledger/ledger.ts";
import { mayLand } from "../ledger/reviews.ts";
import { byUrgency, type Task } from "../ledger/task.ts";
import { deliversReport } from "../project/playbooks.ts";
import { isQueued, isTended, type Snapshot } from "./snapshot.ts";
import { hasWorker } from "./task-needs.ts";

/** Routine steps, which take no judgement: `team run` would do them all. */
export interface Chore {
  kind: "merge" | "review" | "rework" | "dispatch";
  /** The most urgent first. */
  tasks: string[];
  next: string;
}

/** A task that has its turn coming, and what it waits for. */
export interface Wait {
  task: string;
  queued: boolean;
  reasons: Pick<Problem, "code" | "message">[];
}

/** Working out the room for every one of hundreds of ready tasks would slow `status`, and say little more. */
const MOST_EXPLAINED = 10;

/** `todo` tasks whose dependencies are done and that are not a person's own, the most urgent first. */
export function readyTasks(snapshot: Snapshot): Task[] {
  return snapshot.open
    .filter((task) => task.status === "todo" && !/^(pm|owner)$/i.test(task.agent ?? ""))
    .filter((task) => unmetDependencies(snapshot.ledger, task).length === 0 && !isQueued(snapshot, task))
    .sort(byUrgency);
}

export function choresOf(snapshot: Snapshot, ready = readyTasks(snapshot)): Chore[] {
  const lists: Record<Chore["kind"], Task[]> = { merge: [], review: [], rework: [], dispatch: ready };
  for (const task of snapshot.open.filter(({ status }) => status === "review").sort(byUrgency)) {
    if (deliversReport(snapshot.project, task) || snapshot.unasked.has(task.id)) continue;
    const review = snapshot.reviews.get(task.id);
    if (review && mayLand(review) && !review.pullRequest) lists.merge.push(task);
    else if (isTended(snapshot)) continue;
    else if (!review) lists.review.push(task);
    else if (review.verdict === "FAIL" && hasWorker(snapshot, task)) lists.rework.push(task);
  }
  return (Object.keys(lists) as Chore["kind"][]).flatMap((kind) => {
    const tasks = lists[kind].map(({ id }) => id);
    const several = tasks.length <= 5 ? tasks.join(" ") : "--all";
    return tasks.length > 0 ? { kind, tasks, next: `team ${kind} ${kind === "merge" ? several : tasks[0]}` } : [];
  });
}

/** What keeps a task from starting now. */
export function reasonsToWait(snapshot: Snapshot, task: Task, entry?: Queued): Wait["reasons"] {
  const { project, ledger, room } = snapshot;
  const want = wantOf(project, task, entry);
  const unmet = want.continuing ? [] : unmetDependencies(ledger, task);
  if (unmet.length > 0) return [{ code: "unmet-dependency", message: `${task.id} depends on ${some(unmet)}.` }];
  const isGuests = !entry?.seat && task.agent && !localSeat(project, task);
  const { blockers = [] } = isGuests ? {} : findRoom(project.config, room, want);
  return blockers.map(({ code, message }) => ({ code, message }));
}

/** The queue in order, then the most urgent ready tasks that have no room. */
export function waitsOf(snapshot: Snapshot, ready = readyTasks(snapshot)): Wait[] {
  const queued = snapshot.queue.flatMap((entry) => {
    const task = findTask(snapshot.ledger, entry.id);
    return stillWaits(entry, task)
      ? { task: task.id, queued: true, reasons: reasonsToWait(snapshot, task, entry) }
      : [];
  });
  const others = ready
    .slice(0, MOST_EXPLAINED)
    .map((task) => ({ task: task.id, queued: false, reasons: reasonsToWait(snapshot, task) }));
  return [...queued, ...others.filter(({ reasons }) => reasons.length > 0)];
}
