import { readSeat } from "#core/crew/seat-record.ts";
import type { SeatStatus } from "#core/crew/seat-status.ts";
import { unmetDependencies } from "#core/ledger/dependencies.ts";
import { findTask, type Ledger } from "#core/ledger/ledger.ts";
import { byUrgency, endingOf, isOpen, newestFinished, type Task } from "#core/ledger/task.ts";
import { unreadMail } from "#core/mail/mailbox.ts";
import { needsOf } from "#core/overview/needs.ts";
import { ownersNeeds } from "#core/overview/status.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import { oneLine } from "#system/text.ts";
import type { Card, Crew, Seat, ShownNeed } from "./contract.ts";
import { guestSeats } from "./hub-views.ts";
import type { Scene } from "./scene.ts";

export function noteOf(task: Task): string | undefined {
  return task.status === "blocked" ? task.reason : endingOf(task);
}

function cardOf(ledger: Ledger, task: Task): Card {
  const { id, title, status, priority, agent, labels, finished } = task;
  const waitsFor = isOpen(task) ? unmetDependencies(ledger, task) : [];
  const note = noteOf(task);
  return {
    id,
    title,
    status,
    priority,
    agent: agent ?? undefined,
    labels: labels.length > 0 ? labels : undefined,
    waitsFor: waitsFor.length > 0 ? waitsFor : undefined,
    note: note && oneLine(note, 300),
    finished,
  };
}

const cardsByLedger = new WeakMap<Ledger, Card[]>();

/** The most urgent first, then the finished, newest first. The same ledger gives the same list, which is not sent again. */
export function cardsView({ ledger, open }: Scene): Card[] {
  const known = cardsByLedger.get(ledger);
  if (known) return known;
  const tasks = [...open.toSorted(byUrgency), ...newestFinished(ledger.tasks, ledger.tasks.length)];
  const cards = tasks.filter((task) => !ledger.duplicates.includes(task)).map((task) => cardOf(ledger, task));
  cardsByLedger.set(ledger, cards);
  return cards;
}

function localSeat({ project, ledger }: Scene, status: SeatStatus): Omit<Seat, "unread"> {
  const { name, state, harness, model, detail, doing, since, task } = status;
  const window = readSeat(project, name)?.launch;
  return {
    name,
    state,
    harness,
    model,
    detail,
    doing,
    since,
    window,
    task: task ? (findTask(ledger, task)?.id ?? task) : undefined,
  };
}

export async function crewView(scene: Scene): Promise<Crew> {
  const { project, pm, reviews, queue, running, pulse, standby } = scene;
  const mail = unreadMail(project, "owner");
  const seats = [...[pm, ...scene.seats].map((seat) => localSeat(scene, seat)), ...(await guestSeats(scene))];
  const redact = projectRedactor(project);
  const verdicts = [...reviews].map(([id, { verdict, reason, summary, approval }]) => [
    id,
    { verdict, reason, summary, approved: approval !== undefined },
  ]);
  return {
    seats: seats.map((seat) => ({
      ...seat,
      doing: seat.doing && redact(seat.doing),
      unread: mail.filter(({ from }) => from === seat.name).length,
    })),
    verdicts: Object.fromEntries(verdicts),
    queued: queue.map(({ id }) => id),
    running: running.map(({ tasks, command }) => ({ tasks, command: oneLine(redact(command), 200) })),
    pulse: pulse.running,
    standby: standby !== null,
  };
}

export function needsView(scene: Scene): ShownNeed[] {
  const { ledger, questions, configProblems, open } = scene;
  const faults = configProblems.map(
    ({ message, fix, file, line }): ShownNeed => ({
      ...{ key: `config:${message}`, kind: "ledger", for: "owner", withPm: false, next: fix, blocks: open.length },
      message: file ? `${file}:${line ?? 1}: ${message}` : message,
    }),
  );
  const needs = needsOf(scene);
  const owners = new Set(ownersNeeds({ ...scene, needs }));
  const shown = needs.map((need) => ({
    ...need,
    withPm: !owners.has(need),
    title: findTask(ledger, need.task ?? "")?.title,
    text: questions.find(({ id }) => id === need.question)?.text,
  }));
  return [...faults, ...shown];
}
