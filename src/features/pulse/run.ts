import { baseTip } from "#core/ledger/commit.ts";
import { findTask, type Ledger, readLedger, requireTask } from "#core/ledger/ledger.ts";
import { isOpen } from "#core/ledger/task.ts";
import { type Memory, readMemory, writeMemory } from "#core/overview/engine-memory.ts";
import { engineLock, presenceOf } from "#core/overview/engine-state.ts";
import type { Need } from "#core/overview/need.ts";
import { readSnapshot } from "#core/overview/snapshot.ts";
import { registerProcess } from "#core/project/processes.ts";
import { type Project, requireBaseCheckout } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { timeId } from "#system/ids.ts";
import { type Release, tryLock } from "#system/lock.ts";
import { refuse } from "#system/problems.ts";
import { thisProcess } from "#system/processes.ts";
import { waitFor } from "#system/watch.ts";
import { Engine } from "./engine.ts";
import type { EngineEvent } from "./events.ts";
import { engineMark, type Job } from "./job.ts";
import { drivenTasks, leftoversOf } from "./leftovers.ts";
import type { Look } from "./look.ts";

export interface RunOptions {
  /** Only these are started and landed. It is read again at every look, so more may be added. */
  ids?: readonly string[];
  /** Ends the run, and leaves the workers running. */
  signal?: AbortSignal;
  onEvent?: (event: EngineEvent) => void;
  onLook?: (look: Look, jobs: Job[]) => void;
  /** Waits for another run to end, where it would otherwise be refused. */
  wait?: boolean;
}

export interface RunResult {
  /** None of its tasks is open any more. */
  done: boolean;
  interrupted: boolean;
  /** The tasks that became done during the run. */
  landed: string[];
  /** Its tasks that are still open. */
  left: string[];
  /** What they wait for, most blocking first. */
  needs: Need[];
}

/** An editor may leave the config unreadable for a moment. */
const TROUBLE_PATIENCE_MS = 5000;

/** Whoever starts the engine by hand may have mended what it gave up on. */
export function forgiven(memory: Memory): Memory {
  return { ...memory, attempts: {}, restarts: {}, crashes: {}, forgiven: timeId() };
}

export async function checkRunnable(project: Project, ids: readonly string[] = []): Promise<Ledger> {
  authorize(project, "dispatch");
  await requireBaseCheckout(project);
  await baseTip(project);
  const ledger = await readLedger(project);
  for (const id of ids) requireTask(ledger, id);
  return ledger;
}

function takeLock(
  project: Project,
  name: "run" | "engine",
  signal: AbortSignal | undefined,
): Promise<Release | undefined> {
  return waitFor(() => tryLock(engineLock(project, name)), { pollMs: 100, signal });
}

async function drive(project: Project, { ids, signal, onEvent, onLook }: RunOptions): Promise<Look | undefined> {
  let calmLooks = 0;
  writeMemory(project, forgiven(readMemory(project)));
  const engine = new Engine(project, {
    ...{ mode: "run", ids, signal, onEvent },
    // A PM that started the run reads its answer.
    tellsPm: project.actor.name !== "pm",
    isOver: (look, jobs) => {
      onLook?.(look, jobs);
      calmLooks = look.plan.finished ? calmLooks + 1 : 0;
      // One look reads many files, and a worker may have acted between two of them.
      return calmLooks === 1 ? "look-again" : calmLooks > 1;
    },
    onTrouble: (error, forMs) => {
      if (forMs > TROUBLE_PATIENCE_MS) throw error;
    },
  });
  return engine.run();
}

/** Starts, reviews, returns and lands tasks until all are done, or all that is left needs a person. */
export async function runTasks(project: Project, options: RunOptions = {}): Promise<RunResult> {
  const { ids, signal, wait } = options;
  const openAtFirst = new Set((await checkRunnable(project, ids)).tasks.filter(isOpen).map(({ id }) => id));
  const landed = new Set<string>();
  const onEvent = (event: EngineEvent): void => {
    if (event.kind === "landed" && event.task) landed.add(event.task);
    options.onEvent?.(event);
  };
  const leave = wait ? await takeLock(project, "run", signal) : tryLock(engineLock(project, "run"));
  if (!leave && !wait) {
    const message = `Another team run is at work here, as process ${presenceOf(project, "run").pid}.`;
    refuse("already-running", message, "It takes up new tasks by itself. Watch it: team status --watch");
  }
  let last: Look | undefined;
  if (leave) {
    const unregister = registerProcess(project, { root: thisProcess(), mark: engineMark(project, "run") });
    let release: Release | undefined;
    try {
      // A pulse lets go of the engine as soon as it sees our lock.
      release = await takeLock(project, "engine", signal);
      if (release) last = await drive(project, { ...options, onEvent });
    } finally {
      release?.();
      unregister();
      leave();
    }
  }
  const snapshot = last && !signal?.aborted ? last.snapshot : await readSnapshot(project);
  const { ledger } = snapshot;
  for (const id of ids ?? openAtFirst) {
    const task = findTask(ledger, id);
    if (task?.status === "done" && openAtFirst.has(task.id)) landed.add(task.id);
  }
  const left = drivenTasks(snapshot, ids).map(({ id }) => id);
  const allKnown = ids ? ids.every((id) => findTask(ledger, id)) : ledger.unreadable.length === 0;
  const done = left.length === 0 && allKnown;
  const interrupted = !done && signal?.aborted === true;
  return { done, interrupted, landed: [...landed], left, needs: done || interrupted ? [] : leftoversOf(snapshot, ids) };
}
