import { existsSync } from "node:fs";
import { isAnswered } from "#core/crew/answers.ts";
import { stillWaits } from "#core/crew/queue.ts";
import { wantOf } from "#core/crew/room-reading.ts";
import type { SeatStatus } from "#core/crew/seat-status.ts";
import { hasRoundLeft, readWork } from "#core/crew/work-record.ts";
import { unmetDependencies } from "#core/ledger/dependencies.ts";
import { journalFile, LANDING_LOCK, untidyFolder } from "#core/ledger/journal.ts";
import { readReport } from "#core/ledger/reports.ts";
import { mayLand, type Review } from "#core/ledger/reviews.ts";
import { byUrgency, type Task } from "#core/ledger/task.ts";
import { idKey, sameId } from "#core/ledger/task-id.ts";
import { isListening, unreadMail } from "#core/mail/mailbox.ts";
import { configStamp } from "#core/overview/engine-memory.ts";
import { latestReading } from "#core/overview/readings.ts";
import { idlenessOf, isUnseated } from "#core/overview/seat-needs.ts";
import { isSetupOwed } from "#core/overview/setup-need.ts";
import { hasStoredReport, type Snapshot, workerOf } from "#core/overview/snapshot.ts";
import { reviewerFor } from "#core/overview/task-needs.ts";
import { deliversReport } from "#core/project/playbooks.ts";
import { lockPath, type Project } from "#core/project/project.ts";
import { roster } from "#core/project/seats.ts";
import { listFolder } from "#system/files.ts";
import { lockHolder } from "#system/lock.ts";
import { Refusal } from "#system/problems.ts";
import { isAlive, type ProcessId } from "#system/processes.ts";
import { isOurs } from "./messages.ts";
import type { AgentState, State, TaskState, VerdictState } from "./plan/state.ts";

export interface Standpoint extends Pick<State, "mode" | "busy"> {
  /** The tasks that a run drives. Without it, all. */
  ids?: readonly string[];
  /** The base's tip. */
  base: string;
  /** When this engine first saw something. */
  firstSeen(key: string): number;
}

/** Loaded only while a task is in review, since it brings a Markdown parser along. */
async function currentRules(project: Project, task: Task): Promise<string> {
  try {
    return (await import("#core/review/candidate.ts")).rulesOf(project, task);
  } catch (error) {
    // The review will be refused in the same words, and that makes it a need.
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

function verdictState(snapshot: Snapshot, task: Task, review: Review, base: string, rules: string): VerdictState {
  const { project } = snapshot;
  const { verdict, reason } = review;
  const report = readReport(project, task.id);
  const work = readWork(project, task.id);
  return {
    verdict,
    mayLand: mayLand(review),
    outdated: review.rules !== rules || (verdict === "FAIL" && (report?.commit ?? review.commit) !== review.commit),
    baseMoved: review.base !== base && reason !== "no-gates",
    roundLeft: hasRoundLeft(project.config.limits.rework, work, review) || work.rounds.includes(report?.id ?? ""),
    pullRequest: review.pullRequest !== undefined,
    reviewer: verdict === "HOLD" ? reviewerFor(snapshot, task, review) : undefined,
  };
}

function agentOf({ config }: Project, seats: string[], { status }: Task, name: string | null): TaskState["agent"] {
  const seat = seats.find((known) => sameId(known, name ?? ""));
  // A new task that names no known seat is still dispatched, so that its refusal says what is wrong.
  if (!seat) return status === "todo" ? "local" : "none";
  if (seat === "pm" || seat === "owner") return "none";
  return Object.hasOwn(config.agents, seat) ? "local" : "guest";
}

function lossOf(snapshot: Snapshot, task: Task, base: string): TaskState["lost"] {
  if (task.status !== "wip") return undefined;
  const seat = workerOf(snapshot, task);
  if (seat?.state === "stopped" && seat.stopped === "down") return "down";
  if (seat?.failedSetup) {
    return isSetupOwed(snapshot, seat) || readWork(snapshot.project, task.id).base !== base ? "setup" : undefined;
  }
  return seat?.state === "dead" || isUnseated(snapshot, task) ? "dead" : undefined;
}

function readerOf({ project, seats }: Snapshot, { id }: Task): TaskState["reader"] {
  const seat = seats.find(({ purpose, task }) => purpose === "review" && task === id);
  const reading = seat && latestReading(project, id);
  return seat && { seat: seat.name, orphan: !isAlive(reading?.waiter) };
}

async function taskStates(snapshot: Snapshot, { mode, ids, base }: Standpoint, config: number): Promise<TaskState[]> {
  const { project, ledger, reviews, queue, pulse } = snapshot;
  const named = ids && new Set(ids.map(idKey));
  const seats = roster(project);
  const states: TaskState[] = [];
  for (const task of snapshot.open.toSorted(byUrgency)) {
    const { id, status } = task;
    const driven = mode === "run" && (named?.has(idKey(id)) ?? true);
    const at = queue.findIndex((entry) => sameId(entry.id, id) && stillWaits(entry, task));
    // A run for some tasks stands in for the pulse on the others, if there is one.
    if (!driven && (!pulse.running || (status === "todo" && at < 0))) continue;
    const review = reviews.get(id);
    const report = status === "review" ? readReport(project, id)?.id : undefined;
    const rules = review ? await currentRules(project, task) : "";
    const agent = agentOf(project, seats, task, queue[at]?.seat ?? task.agent);
    const lost = at < 0 ? lossOf(snapshot, task, base) : undefined;
    const needsSeat = at >= 0 || lost || status === "todo" || review?.verdict === "FAIL";
    states.push({
      ...{ id, status, driven, report, agent, lost },
      stamp: [base, config, rules, review?.verdict, review?.approval?.time, task.agent, task.commitTitle].join(" "),
      unmet: unmetDependencies(ledger, task),
      want: needsSeat && agent !== "guest" ? wantOf(project, task, queue[at]) : undefined,
      queued: at < 0 ? undefined : at,
      reportOnly: deliversReport(project, task),
      answered: isAnswered(project, task),
      unasked: snapshot.unasked.has(id),
      unapplied: hasStoredReport(snapshot, task),
      verdict: review && verdictState(snapshot, task, review, base, rules),
      reader: readerOf(snapshot, task),
    });
  }
  return states;
}

function agentState(snapshot: Snapshot, seat: SeatStatus): AgentState {
  const { project, questions, memory } = snapshot;
  const { name, state, task, purpose } = seat;
  const hasAsked = questions.some(({ from }) => from === name);
  const mail = memory.limited[name] ? unreadMail(project, name) : [];
  return {
    ...{ name, state, task, purpose },
    since: Date.parse(seat.since ?? "") || 0,
    idle: idlenessOf(snapshot, seat),
    awaitsAnswer: hasAsked && (state === "idle" || isListening(project, name, true)),
    retryMail: mail.find((message) => isOurs(message, "retry"))?.id,
  };
}

export function landingProcess(project: Project): ProcessId | undefined {
  return lockHolder(lockPath(project, LANDING_LOCK));
}

function remainsOfLanding(project: Project): string[] {
  return [...(existsSync(journalFile(project)) ? ["journal"] : []), ...listFolder(untidyFolder(project))];
}

/** The snapshot in the planner's terms. */
export async function readState(snapshot: Snapshot, standpoint: Standpoint): Promise<State> {
  const { project, now, room, memory, baseCheckedOut, stored } = snapshot;
  const { mode, busy } = standpoint;
  const config = configStamp(project);
  const stamp = [...stored.map(({ id }) => id), ...(landingProcess(project) ? [] : remainsOfLanding(project))];
  return {
    ...{ now, mode, busy, room, memory, baseCheckedOut, config: project.config, configStamp: config },
    standby: snapshot.standby !== null,
    tasks: await taskStates(snapshot, standpoint, config),
    agents: [snapshot.pm, ...snapshot.seats].flatMap((seat) =>
      seat.state === "free" ? [] : agentState(snapshot, seat),
    ),
    unsettled: stamp[0] ? { stamp: stamp.join(), since: standpoint.firstSeen(`stored:${stamp[0]}`) } : undefined,
  };
}
