import { sameId } from "#core/ledger/task-id.ts";
import { isListening } from "#core/mail/mailbox.ts";
import type { Chore } from "#core/overview/chores.ts";
import type { Need } from "#core/overview/need.ts";
import { isPmMissed } from "#core/overview/seat-needs.ts";
import { isUp, type Snapshot } from "#core/overview/snapshot.ts";
import type { Status } from "#core/overview/status.ts";
import { some } from "#system/text.ts";
import { isOurs } from "./messages.ts";
import type { PmState } from "./plan/state.ts";
import type { Standpoint } from "./read-state.ts";

const MOST_LISTED = 5;

/** What is left for the PM once the engine has done its part. */
export interface PmWork {
  needs: Need[];
  chores: Chore[];
}

export function pmWorkOf({ needs, chores }: Status, { mode, ids }: Pick<Standpoint, "mode" | "ids">): PmWork {
  const isDriven = (id: string): boolean => mode === "run" && (ids?.some((named) => sameId(named, id)) ?? true);
  return {
    // A question has reached it as mail already.
    needs: needs.filter((need) => need.for === "pm" && need.kind !== "question"),
    chores: chores.filter(({ tasks }) => !tasks.some(isDriven)),
  };
}

export function pmStateOf(
  snapshot: Snapshot,
  status: Status,
  work: PmWork,
  firstSeen: Standpoint["firstSeen"],
): PmState {
  const { project, pm, pmMail, pulse } = snapshot;
  const crowded = new Set(status.waiting.map(({ task }) => task));
  const hasRoom = (tasks: string[]): boolean => tasks.slice(0, MOST_LISTED).some((id) => !crowded.has(id));
  const pending = [
    ...work.needs.map(({ key }) => ({ key, wakes: true })),
    ...work.chores.flatMap(({ kind, tasks }) => {
      const wakes = kind !== "dispatch" || hasRoom(tasks);
      return tasks.map((id) => ({ key: `${kind}:${id}`, wakes }));
    }),
  ];
  return {
    canHear: !isUp(pm) || pm.interactive === false || pm.state === "idle" || isListening(project, "pm"),
    missed: pulse.running && isPmMissed(snapshot),
    wakeMail: pmMail.filter((message) => isOurs(message, "wake")).map(({ id }) => id),
    pending: pending.map((item) => ({ ...item, since: firstSeen(item.key) })),
  };
}

export function wakeText({ needs, chores }: PmWork): string {
  const more = needs.length - MOST_LISTED;
  return [
    "Work is waiting for you:",
    ...needs.slice(0, MOST_LISTED).map(({ message }) => `- ${message}`),
    ...(more > 0 ? [`- and ${more} more`] : []),
    ...chores.map(({ kind, tasks }) => `- To ${kind}: ${some(tasks)}`),
    "See how each stands now, with its next command: team digest",
  ].join("\n");
}
