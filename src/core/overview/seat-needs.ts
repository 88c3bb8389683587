import { isAlive } from "#system/processes.ts";
import { count } from "#system/text.ts";
import { localSeat } from "../crew/room-reading.ts";
import { causeOfDeath, type SeatStatus } from "../crew/seat-status.ts";
import { readWork } from "../crew/work-record.ts";
import { findTask, findUnreadable } from "../ledger/ledger.ts";
import { isOpen, type Task } from "../ledger/task.ts";
import { acknowledgedMail, unreadMail } from "../mail/mailbox.ts";
import { AUTOMATION } from "../project/seats.ts";
import { lastHour } from "./engine-memory.ts";
import type { Unranked } from "./need.ts";
import { latestReading } from "./readings.ts";
import { setupNeed } from "./setup-need.ts";
import { isQueued, isTended, isUp, type Snapshot, workerOf } from "./snapshot.ts";

/** Mail that is on its way to an idle agent is given this many times `limits.idle` to arrive. */
const DELIVERY_PATIENCE = 4;

export interface Idleness {
  /** Differs with each launch and each return of the task. */
  turn: string;
  /** When it counts as having gone idle without reporting. */
  due: number;
  /** A nudge was sent in this turn, or could not get through. */
  nudged: boolean;
}

/** Set for a live worker that is between turns, owes a report and waits for no answer. */
export function idlenessOf(snapshot: Snapshot, seat: SeatStatus): Idleness | undefined {
  const { project, ledger, questions, memory } = snapshot;
  if (seat.state !== "idle" || seat.purpose !== "work" || !seat.pid) return undefined;
  const task = findTask(ledger, seat.task ?? "");
  if (task?.status !== "wip" || isQueued(snapshot, task)) return undefined;
  if (questions.some(({ from }) => from === seat.name)) return undefined;
  const unread = unreadMail(project, seat.name).at(-1);
  const [lastMail] = unread ? [unread] : acknowledgedMail(project, seat.name);
  const since = Math.max(Date.parse(seat.since ?? "") || 0, Date.parse(lastMail?.time ?? "") || 0);
  const { rounds, base } = readWork(project, task.id);
  const turn = `${seat.launch} ${rounds.length} ${base}`;
  const due = since + project.config.limits.idle * (unread ? DELIVERY_PATIENCE : 1);
  return { turn, due, nudged: unread !== undefined || memory.nudged[seat.name] === turn };
}

/** A `wip` task of this machine that no seat has, as after the state folder was lost. */
export function isUnseated(snapshot: Snapshot, task: Task): boolean {
  if (task.status !== "wip" || !task.branch || !localSeat(snapshot.project, task)) return false;
  return !workerOf(snapshot, task) && !isQueued(snapshot, task);
}

/** Whether the engine has stopped starting this task's worker, or `pm`, again for now. */
function isCapped({ memory, now, project }: Snapshot, owner: string): boolean {
  return lastHour(memory.restarts[owner], now).length >= project.config.limits.restarts;
}

function deathOf(snapshot: Snapshot, seat: SeatStatus, owner: string): string {
  const restarts = lastHour(snapshot.memory.restarts[owner], snapshot.now).length;
  const again = restarts > 0 ? ` after ${count(restarts, "restart")}` : "";
  return `is dead${again}: ${causeOfDeath(seat)}`;
}

function seatNeed(snapshot: Snapshot, seat: SeatStatus): Unranked | undefined {
  const { name, state, launch, since, detail, briefCopy } = seat;
  const task = seat.task ? findTask(snapshot.ledger, seat.task) : undefined;
  const need = (kind: Unranked["kind"], words: string, next = seat.next ?? `team peek ${name}`): Unranked => ({
    ...{ key: `${kind}:${name}:${launch}:${kind === "brief-gone" ? "" : since}`, kind, next, since },
    ...{ seat: name, task: seat.task ?? undefined, for: name === "pm" || kind === "dialog" ? "owner" : "pm" },
    message: `${name}${seat.task ? `, on ${seat.task},` : ""} ${words}`,
  });
  if (briefCopy && !findUnreadable(snapshot.ledger, seat.task ?? "")) {
    const advice = `Copy ${briefCopy} back to docs/team/tasks/${seat.task}.md, or end it: team stop ${name}`;
    return need("brief-gone", "works from a brief that has gone from the ledger.", advice);
  }
  if (seat.purpose === "work" && task?.status !== "wip") return undefined;
  if (seat.purpose === "review" && !isAlive(latestReading(snapshot.project, seat.task ?? "")?.waiter)) {
    if (task && isOpen(task) && isTended(snapshot)) return undefined;
    const again = task?.status === "review" ? `Hear it with team review ${task.id} --by ${name}, or end it: ` : "";
    return need("idle", "was to give an opinion that nobody waits for any more.", `${again}team stop ${name}`);
  }
  if (state === "needs-you") return need("dialog", `waits for you: ${detail}`);
  // A PM that is a plain program may well wait in silence.
  if (state === "stalled" && (name !== "pm" || seat.interactive)) return need("stalled", `is stalled: ${detail}.`);
  if (!task || seat.failedSetup) return undefined;
  if (state === "stopped" && !(seat.stopped === "down" && snapshot.run.running)) {
    return need("stopped", `was stopped ${detail}.`);
  }
  if (state === "dead" && (!isTended(snapshot) || isCapped(snapshot, task.id))) {
    return need("dead", deathOf(snapshot, seat, task.id));
  }
  const idle = idlenessOf(snapshot, seat);
  if (!idle || snapshot.now < idle.due || (isTended(snapshot) && !idle.nudged)) return undefined;
  return need("idle", `went idle without reporting${detail ? `: ${detail}` : "."}`);
}

/** Whether the PM has died, or has left of its own accord and got mail since. */
export function isPmMissed({ pm, pmMail }: Snapshot): boolean {
  return pm.state === "dead" && (pm.exitCode !== 0 || pmMail.some(({ id }) => id > (pm.launch ?? "")));
}

function pmNeed(snapshot: Snapshot): Unranked | undefined {
  const { pm, pmMail, pulse, standby } = snapshot;
  if (isUp(pm)) return seatNeed(snapshot, pm);
  const willReturn = isPmMissed(snapshot) && pulse.running && !standby && !isCapped(snapshot, "pm");
  if (willReturn) return undefined;
  const need = { kind: "pm-down", for: "owner", seat: "pm", since: pm.since } as const;
  if (pm.state === "dead" && pm.exitCode !== 0 && !standby) {
    return { ...need, key: `pm-down:${pm.launch}`, message: `The PM ${deathOf(snapshot, pm, "pm")}`, next: "team up" };
  }
  // Open questions, and what the pulse has to tell, are listed by themselves.
  const mail = pmMail.filter(({ kind, from }) => from !== AUTOMATION.name && kind !== "question");
  if (mail.length === 0) return undefined;
  const message = `The PM is not running, and has ${count(mail.length, "unread message")}.`;
  const next = "Start it with team up, or read them: team inbox --as pm --ack";
  return { ...need, key: `pm-down:${mail[0]?.id}`, message, next, since: mail[0]?.time };
}

export function seatNeeds(snapshot: Snapshot): Unranked[] {
  const unseated = snapshot.open
    .filter((task) => isUnseated(snapshot, task) && (!isTended(snapshot) || isCapped(snapshot, task.id)))
    .map(({ id }): Unranked => {
      const message = `${id} is wip, and no worker has it.`;
      return { key: `dead:${id}`, kind: "dead", task: id, message, next: `team resume ${id}` };
    });
  const needs = [
    setupNeed(snapshot),
    ...snapshot.seats.map((seat) => seatNeed(snapshot, seat)),
    pmNeed(snapshot),
    ...unseated,
  ];
  return needs.filter((need) => need !== undefined);
}
