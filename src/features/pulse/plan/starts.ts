import { lastHour } from "#core/overview/engine-memory.ts";
import { HOUR } from "#system/time.ts";
import type { Draft } from "./draft.ts";
import type { TaskState } from "./state.ts";

// What gets a seat: work that was under way, then the queue, then new tasks.

/** Once this many tasks have crashed on a seat within an hour, the fault is likely the seat's. */
const MOST_CRASHED_TASKS = 2;

/** Whether a task's worker, or `pm`, may be started again now. */
export function mayRestart(draft: Draft, owner: string): boolean {
  const { memory, now, config, mode } = draft.state;
  const restarts = lastHour(memory.restarts[owner], now);
  if (restarts.length < config.limits.restarts) return true;
  // The pulse tries again when the hour is over. A run does not wait for that.
  if (mode === "pulse" && restarts[0]) draft.isDue(restarts[0] + HOUR);
  return false;
}

function planResumes(draft: Draft): TaskState[] {
  const capped: TaskState[] = [];
  for (const task of draft.state.tasks) {
    const { id, lost, want, driven } = task;
    if (!lost || (lost === "down" && !driven) || !draft.mayTry("resume", task)) continue;
    if (lost === "dead" && !mayRestart(draft, id)) capped.push(task);
    else {
      if (want) draft.place(want);
      draft.add({ kind: "resume", task: id, why: lost });
    }
  }
  return capped;
}

/** Says whether it waits for a seat. */
function planStart(draft: Draft, task: TaskState): boolean {
  const { id, want, queued, unmet } = task;
  const kind = queued === undefined ? "dispatch" : "unqueue";
  if ((unmet.length > 0 && !want?.continuing) || !draft.mayTry(kind, task)) return false;
  if (!want) {
    draft.add({ kind, task: id });
    return false;
  }
  // With every seat taken, hundreds of ready tasks need no closer look.
  const { place, blockers } = draft.hasFreeSeat || want.continuing ? draft.place(want) : {};
  if (place) draft.add(kind === "dispatch" ? { kind, task: id, seat: place.seat } : { kind, task: id });
  else draft.crowdedOut.add(id);
  return !place && (blockers?.some(({ code }) => code === "no-free-seat") ?? true);
}

/** A task whose worker keeps dying gives its seat to work that waits for one. */
function planEvictions(draft: Draft, capped: TaskState[]): void {
  const { agents, memory, now } = draft.state;
  for (const task of capped) {
    const seat = agents.find((agent) => agent.purpose === "work" && agent.task === task.id)?.name;
    if (seat && lastHour(memory.crashes[seat], now).length < MOST_CRASHED_TASKS && draft.mayTry("block", task)) {
      draft.add({ kind: "block", task: task.id, seat });
    }
  }
}

export function planStarts(draft: Draft): void {
  const { tasks } = draft.state;
  const capped = planResumes(draft);
  for (const task of tasks) {
    if (task.answered && draft.mayTry("unblock", task)) draft.add({ kind: "unblock", task: task.id });
  }
  const queue = tasks.filter(({ queued }) => queued !== undefined).sort((a, b) => Number(a.queued) - Number(b.queued));
  const fresh = tasks.filter(
    ({ status, driven, queued, agent }) => status === "todo" && driven && queued === undefined && agent !== "none",
  );
  const seatless = [...queue, ...fresh].filter((task) => planStart(draft, task));
  if (seatless.length > 0) planEvictions(draft, capped);
}
