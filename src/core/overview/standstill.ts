import { lockHolder } from "#system/lock.ts";
import { isWriteDenied, type Problem } from "#system/problems.ts";
import { startQueued } from "../crew/place-work.ts";
import { localSeat } from "../crew/room-reading.ts";
import { crewLock } from "../crew/seat-record.ts";
import { unmetDependencies } from "../ledger/dependencies.ts";
import { LANDING_LOCK } from "../ledger/journal.ts";
import { requireTask } from "../ledger/ledger.ts";
import { sameId } from "../ledger/task-id.ts";
import { lockPath, type Project } from "../project/project.ts";
import { gateSlots } from "../review/checkout/pool.ts";
import { choresOf, type Wait, waitsOf } from "./chores.ts";
import type { Need } from "./need.ts";
import { needsOf } from "./needs.ts";
import { readSnapshot, type Snapshot } from "./snapshot.ts";
import { hasWorker } from "./task-needs.ts";
import type { WatchedLedger } from "./watched-ledger.ts";

/** Whether anyone but the caller is doing something that could make room. What a pulse does shows in the same ways. */
function isAnyoneAtWork(snapshot: Snapshot, needs: Need[]): boolean {
  const { project, run, pm, seats, open } = snapshot;
  const locks = [crewLock(project), ...[LANDING_LOCK, ...gateSlots(project)].map((name) => lockPath(project, name))];
  const started = open.filter(({ status }) => status === "wip");
  const hasAgent = [pm, ...seats].some(({ name, state, pid, task }) => {
    if (name === project.actor.name) return false;
    if (state !== "idle") return state === "starting" || state === "working" || state === "rate-limited";
    return pid !== null && started.some(({ id }) => id === task) && !needs.some(({ seat }) => seat === name);
  });
  const hasGuest = started.some((task) => hasWorker(snapshot, task) && !localSeat(project, task));
  return run.running || hasAgent || hasGuest || locks.some(lockHolder);
}

/** The command that would move what a queued task waits for. */
function nextStep(snapshot: Snapshot, needs: Need[], { task, reasons }: Wait): string | undefined {
  const { ledger, open } = snapshot;
  const ahead = reasons.some(({ code }) => code === "unmet-dependency")
    ? unmetDependencies(ledger, requireTask(ledger, task))
    : open.flatMap(({ id, status }) => (status === "wip" || status === "review" ? id : []));
  const isAhead = (id: string): boolean => ahead.some((other) => sameId(other, id));
  const need = needs.find(({ task, kind }) => (task ? isAhead(task) : ["no-base", "no-room", "setup"].includes(kind)));
  const [chore] = choresOf(snapshot).flatMap(({ kind, tasks }) =>
    tasks.filter(isAhead).map((id) => `Leave all to team run, or take the next step: team ${kind} ${id}`),
  );
  return chore ?? need?.next;
}

function standstillOf(snapshot: Snapshot, wait: Wait): Problem | undefined {
  const needs = needsOf(snapshot);
  if (isAnyoneAtWork(snapshot, needs)) return undefined;
  const reasons = wait.reasons.map(({ message }) => message);
  return {
    code: "no-turn",
    message: [`${wait.task} is queued, and nothing is going on that would start it.`, ...reasons].join(" "),
    fix: nextStep(snapshot, needs, wait) ?? "See what holds it up: team status",
  };
}

/** Starts what has room, since nothing else may be there to do so. Gives a problem while this task's turn cannot come. */
export async function tendQueue(project: Project, id: string, ledger: WatchedLedger): Promise<Problem | undefined> {
  const snapshot = await readSnapshot(project, ledger.read);
  const waits = waitsOf(snapshot, []);
  try {
    if (waits.some(({ reasons }) => reasons.length === 0) && (await startQueued(project)).length > 0) return undefined;
  } catch (error) {
    if (!isWriteDenied(error)) throw error;
  }
  const wait = waits.find(({ task }) => task === id);
  return wait && standstillOf(snapshot, wait);
}
