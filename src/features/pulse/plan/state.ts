import type { Room, Want } from "#core/crew/room.ts";
import type { SeatStatus } from "#core/crew/seat-status.ts";
import type { Verdict } from "#core/ledger/reviews.ts";
import type { Status } from "#core/ledger/task.ts";
import type { Memory } from "#core/overview/engine-memory.ts";
import type { Idleness } from "#core/overview/seat-needs.ts";
import type { Config } from "#core/project/config-schema.ts";

// All that the planner knows, and all that it can ask for. Nothing in this folder reads a file or a clock.

export interface VerdictState {
  verdict: Verdict;
  mayLand: boolean;
  /** It is about another commit, brief or list of gates. */
  outdated: boolean;
  /** It could come out differently, since the base has moved. */
  baseMoved: boolean;
  roundLeft: boolean;
  pullRequest: boolean;
  /** The agent seat that is to judge this hold. */
  reviewer?: string;
}

type Loss = "dead" | "down" | "setup";

export interface TaskState {
  id: string;
  status: Status;
  /** A run starts and lands it. Other tasks are only looked after. */
  driven: boolean;
  /** Changes whenever trying the same thing again could end differently. */
  stamp: string;
  report?: string;
  /** Its dependencies that are not done. */
  unmet: string[];
  /** Who has it, or is to: a seat of this machine, one that gets its work by mail, or no worker at all. */
  agent: "local" | "guest" | "none";
  /** Set for a task that may need a seat. */
  want?: Want;
  /** Its place in the queue. */
  queued?: number;
  /** Its report is stored, and not yet in the ledger. */
  unapplied: boolean;
  /** It delivers findings, which a person reads, and no code to judge. */
  reportOnly?: boolean;
  /** Its commit is a guest's, and neither the PM nor the owner has asked for it. */
  unasked?: boolean;
  verdict?: VerdictState;
  /** It is blocked by a question, which has its answer by now. */
  answered?: boolean;
  /** It is `wip` and has no agent, for a reason other than `team stop`. A failed setup counts once it could end otherwise. */
  lost?: Loss;
  /** An agent reads its change. Nobody waits for the opinion of an orphan. */
  reader?: { seat: string; orphan: boolean };
}

export interface AgentState extends Pick<SeatStatus, "name" | "state" | "task" | "purpose"> {
  since: number;
  idle?: Idleness;
  /** It has asked a question, and does nothing until that is answered. */
  awaitsAnswer: boolean;
  /** The message that tells it to try again after a rate limit, while that is unread. */
  retryMail?: string;
}

/** One piece of work for the PM. */
export interface Pending {
  key: string;
  /** When it was first seen. */
  since: number;
  /** Whether the PM could do anything about it now. */
  wakes: boolean;
}

export interface PmState {
  /** A message now would reach it before it is out of date. */
  canHear: boolean;
  /** Its agent has gone, and is wanted back. */
  missed: boolean;
  /** Earlier wakes that it has not read. */
  wakeMail: string[];
  pending: Pending[];
}

export interface State {
  now: number;
  mode: "pulse" | "run";
  config: Pick<Config, "agents" | "models" | "limits" | "reviewer">;
  configStamp: number;
  baseCheckedOut: boolean;
  standby: boolean;
  /** The open tasks that are this engine's to look after, the most urgent first. */
  tasks: TaskState[];
  agents: AgentState[];
  /** Missing where the PM is not this engine's to look after. */
  pm?: PmState;
  room: Room;
  /** Stored changes or an interrupted landing, which have yet to be finished. */
  unsettled?: { stamp: string; since: number };
  /** Actions that have begun and not ended. */
  busy: Action[];
  memory: Memory;
}

/** These take the crew lock, so they run one after the other. */
export type CrewAction =
  | { kind: "settle" | "start-pm" }
  | { kind: "dispatch"; task: string; seat?: string }
  | { kind: "unqueue" | "unblock" | "rework" | "release"; task: string }
  | { kind: "resume"; task: string; why: Loss }
  /** With a seat, for dying there. Otherwise for having used its rounds. */
  | { kind: "block"; task: string; seat?: string };

/** Each of these can take as long as the gates, or an agent. */
export type SlowAction =
  { kind: "review"; task: string } | { kind: "merge"; tasks: string[] } | { kind: "judge"; task: string; seat: string };

export type MailAction =
  | { kind: "nudge"; seat: string; turn: string }
  | { kind: "retry"; seat: string; tries: number }
  | { kind: "withdraw"; seat: string; mail: string[] }
  | { kind: "wake"; replaces: string[] };

export type Work = CrewAction | SlowAction;
export type Action = Work | MailAction;

export interface Plan {
  actions: Action[];
  /** When the plan will differ even if nothing else changes. */
  wakeAt?: number;
  /** The tasks that will get further without a person. */
  moving: Set<string>;
  /** No task that a run drives can move without a person. */
  finished: boolean;
}

export function isSlow(action: Action): action is SlowAction {
  return ["review", "merge", "judge"].includes(action.kind);
}

export function isMail(action: Action): action is MailAction {
  return ["nudge", "retry", "withdraw", "wake"].includes(action.kind);
}

export function isCrew(action: Action): action is CrewAction {
  return !isSlow(action) && !isMail(action);
}

export function tasksOf(action: Action): string[] {
  return "tasks" in action ? action.tasks : "task" in action ? [action.task] : [];
}
