import { type Attempt, lastHour, type Memory } from "#core/overview/engine-memory.ts";
import type { Problem } from "#system/problems.ts";
import { type Action, type State, type TaskState, tasksOf, type Work } from "./state.ts";

/** How an action ended. */
export interface Outcome {
  /** It did what it was for, though the task's stamp may not show that. */
  progress?: boolean;
  /** A problem with no task is that of all the action's tasks. */
  problems?: (Problem & { task?: string })[];
}

/** The waits between tries under the same circumstances. After the last one, the engine gives up. */
export const RETRY_DELAYS = [100, 500, 2000, 5000];

/** Another process got there first, or ours was killed. */
const PASSING = new Set([
  ...["already-running", "wrong-status", "not-in-review", "changed-meanwhile", "base-moved", "base-not-checked-out"],
  ...["no-free-seat", "worker-limit", "model-limit", "review-backlog", "scope-overlap", "low-memory", "low-disk"],
  ...["unmet-dependency", "busy", "crashed", "internal", "system", "git", "git-busy", "tmux", "not-started"],
]);

/** These would stop any task on that seat. */
const SEAT_FAULTS = new Set(["not-installed", "no-command", "not-started"]);

export function attemptKey(kind: Action["kind"] | "seat", subject = ""): string {
  return `${kind}:${subject}`;
}

/** When an action may be tried: at any time, after a wait, or never while nothing changes. */
export function notBefore(memory: Memory, key: string, stamp: string): number {
  const attempt = memory.attempts[key];
  if (attempt?.stamp !== stamp) return 0;
  return attempt.problems ? Number.POSITIVE_INFINITY : attempt.at + (RETRY_DELAYS[attempt.tries - 1] ?? 0);
}

function noProgress(kind: string, id = ""): Problem {
  const message = `${kind} was tried ${RETRY_DELAYS.length + 1} times, and changed nothing.`;
  return { code: "no-progress", message, fix: `See where it stands: team show ${id}` };
}

function tried(old: Attempt | undefined, attempt: Omit<Attempt, "tries">, problems: Problem[]): Attempt {
  const tries = old?.stamp === attempt.stamp ? old.tries + 1 : 1;
  if (problems.some(({ code }) => !PASSING.has(code))) return { ...attempt, tries, problems };
  if (tries <= RETRY_DELAYS.length) return { ...attempt, tries };
  return { ...attempt, tries, problems: problems.length > 0 ? problems : [noProgress(attempt.action, attempt.task)] };
}

function stamped(times: Record<string, number[]>, name: string, now: number): Record<string, number[]> {
  return { ...times, [name]: [...lastHour(times[name], now), now] };
}

/** The memory after an action has ended. `planned` is the state that it was planned in. */
export function afterOutcome(memory: Memory, planned: State, action: Work, outcome: Outcome, now: number): Memory {
  const { problems = [], progress } = outcome;
  const { kind } = action;
  const next = { ...memory, attempts: { ...memory.attempts } };
  const base = { action: kind, at: now, config: planned.configStamp };
  const note = (key: string, attempt: Omit<Attempt, "tries">, own: Problem[]): void => {
    if (progress) delete next.attempts[key];
    else next.attempts[key] = tried(next.attempts[key], attempt, own);
  };
  // Starting a PM that had ended of its own accord is `progress`, and no restart.
  if (kind === "start-pm") return progress ? next : { ...next, restarts: stamped(memory.restarts, "pm", now) };
  if (kind === "settle") note(attemptKey(kind), { ...base, stamp: planned.unsettled?.stamp ?? "" }, problems);
  if (kind === "resume" && action.why === "dead" && progress) {
    next.restarts = stamped(memory.restarts, action.task, now);
  }
  if (kind === "block" && action.seat && progress) next.crashes = stamped(memory.crashes, action.seat, now);
  if (kind === "dispatch" && progress) delete next.attempts[attemptKey("seat", action.seat)];
  if (kind === "dispatch" && action.seat && problems.some(({ code }) => SEAT_FAULTS.has(code))) {
    note(attemptKey("seat", action.seat), { ...base, seat: action.seat, stamp: String(base.config) }, problems);
    return next;
  }
  for (const id of tasksOf(action)) {
    const { stamp, status, report } = planned.tasks.find((task) => task.id === id) as TaskState;
    const own = problems.filter(({ task = id }) => task === id);
    note(attemptKey(kind, id), { ...base, task: id, stamp, status, report }, own);
  }
  return next;
}

/** The memory once an action has begun. */
export function afterStart(memory: Memory, state: State, action: Action): Memory {
  switch (action.kind) {
    case "nudge":
      return { ...memory, nudged: { ...memory.nudged, [action.seat]: action.turn } };
    case "retry":
      return { ...memory, limited: { ...memory.limited, [action.seat]: { tries: action.tries, at: state.now } } };
    case "wake":
      return { ...memory, told: state.pm?.pending.map(({ key }) => key) ?? [] };
    default:
      return memory;
  }
}

function kept<T>(entries: Record<string, T>, keep: (value: T) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(entries).filter(([, value]) => keep(value)));
}

/** Forgets what is about a stage that its task has left. */
export function pruned({ memory, tasks, busy, now, pm, standby, configStamp }: State): Memory {
  const inHand = new Set(busy.flatMap(tasksOf));
  const isCurrent = ({ task: id, status, report, config }: Attempt): boolean => {
    if (!id) return config === configStamp;
    return inHand.has(id) || tasks.some((task) => task.id === id && task.status === status && task.report === report);
  };
  const isRecent = (times: number[]): boolean => lastHour(times, now).length > 0;
  const pending = new Set(pm?.pending.map(({ key }) => key));
  return {
    ...memory,
    attempts: kept(memory.attempts, isCurrent),
    restarts: kept(memory.restarts, isRecent),
    crashes: kept(memory.crashes, isRecent),
    // What is still pending when standby ends is news again.
    told: standby ? [] : memory.told.filter((key) => !pm || pending.has(key)),
  };
}
