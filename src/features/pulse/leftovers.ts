import { unmetDependencies, walkDependencies } from "#core/ledger/dependencies.ts";
import type { Task } from "#core/ledger/task.ts";
import { idKey, sameId } from "#core/ledger/task-id.ts";
import { reasonsToWait } from "#core/overview/chores.ts";
import type { Need, Unranked } from "#core/overview/need.ts";
import { needsOf, ranked } from "#core/overview/needs.ts";
import { isQueued, type Snapshot } from "#core/overview/snapshot.ts";
import { some } from "#system/text.ts";

const ABSENT = { running: false, pid: null };

/** The open tasks that a run is for. */
export function drivenTasks({ open }: Snapshot, ids: readonly string[] | undefined): Task[] {
  return ids ? open.filter((task) => ids.some((id) => sameId(id, task.id))) : open;
}

/** Undefined for a task that lacks only room. */
function whyLeft(snapshot: Snapshot, task: Task): Pick<Need, "message" | "next"> | undefined {
  const { id, status, agent } = task;
  const unmet = unmetDependencies(snapshot.ledger, task);
  if (unmet.length > 0 && status !== "wip") {
    return { message: `${id} depends on ${some(unmet)}, outside this run.`, next: `team run ${unmet.join(" ")} ${id}` };
  }
  if (/^(pm|owner)$/i.test(agent ?? "") || (status === "wip" && !isQueued(snapshot, task))) {
    const next = `Give it to a worker with team dispatch SEAT ${id}, or when it is done: team review ${id} --branch BRANCH`;
    return { message: `${id} is ${status}, with ${agent ?? "nobody"}.`, next };
  }
  return status === "review" ? { message: `${id} is still in review.`, next: `team show ${id}` } : undefined;
}

/** Many tasks may wait for the same seats, and the first of them tells the story. */
function roomNeed(snapshot: Snapshot, crowded: Task[]): Unranked[] {
  const [first] = crowded;
  if (!first) return [];
  const entry = snapshot.queue.find(({ id }) => sameId(id, first.id));
  const reasons = reasonsToWait(snapshot, first, entry).map(({ message }) => message);
  const message = [`${some(crowded.map(({ id }) => id))} could not start.`, ...reasons].join(" ");
  return [{ key: "left", kind: "left", task: first.id, message, next: "Make room, then: team run" }];
}

/** Why each of a run's open tasks stands still: the project's needs that bear on them, and any that these leave out. */
export function leftoversOf(seen: Snapshot, ids: readonly string[] | undefined): Need[] {
  const snapshot = { ...seen, run: ABSENT };
  const { ledger } = snapshot;
  const tasks = drivenTasks(snapshot, ids);
  const ahead = new Set(walkDependencies(ledger, tasks).order.map(({ id }) => idKey(id)));
  const needs = needsOf(snapshot).filter(({ task }) => !ids || !task || ahead.has(idKey(task)));
  if (needs.some(({ kind }) => kind === "no-base")) return needs;
  const unready = snapshot.seats.filter(({ failedSetup }) => failedSetup);
  const named = new Set([...needs, ...unready].map(({ task }) => idKey(task ?? "")));
  const accounted = new Set([...named, ...tasks.map(({ id }) => idKey(id))]);
  const rest = tasks.filter(
    (task) => !named.has(idKey(task.id)) && !unmetDependencies(ledger, task).some((id) => accounted.has(idKey(id))),
  );
  const others = rest.flatMap((task): Unranked[] => {
    const why = whyLeft(snapshot, task);
    return why ? [{ key: `left:${task.id}`, kind: "left", task: task.id, ...why }] : [];
  });
  // Tasks that wait for a seat whose setup has failed are counted in that need.
  const crowded = unready.length > 0 ? [] : rest.filter(({ id }) => !others.some(({ task }) => task === id));
  return [...ranked(snapshot, [...needs, ...others]), ...ranked(snapshot, roomNeed(snapshot, crowded))];
}
