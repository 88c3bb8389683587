// What passes between the server and the page. Types only, so that the page can import it.

import type { SeatState } from "#core/crew/seat-status.ts";
import type { readDecisions } from "#core/ledger/decisions.ts";
import type { ReviewHead } from "#core/ledger/reviews.ts";
import type { Priority, Status, Task, TaskPatch } from "#core/ledger/task.ts";
import type { ContextNote } from "#core/mail/context.ts";
import type { Message } from "#core/mail/mailbox.ts";
import type { Need } from "#core/overview/need.ts";
import type { TaskDetail } from "#core/overview/task-detail.ts";
import type { Problem } from "#system/problems.ts";
import type { Notice } from "../push/notices.ts";

export interface KnownProject {
  id: string;
  name: string;
  root: string;
}

export interface Machine {
  /** The project that the server was started in. */
  home: string;
  build: string;
  projects: KnownProject[];
}

/** Empty fields are left out, since there may be ten thousand of these. */
export interface Card {
  id: string;
  title: string;
  status: Status;
  priority: Priority;
  agent?: string;
  labels?: string[];
  /** Dependencies that are not done. */
  waitsFor?: string[];
  /** Why it is blocked, or how it ended without landing. */
  note?: string;
  finished?: string;
}

export interface CardVerdict extends Pick<ReviewHead, "verdict" | "reason" | "summary"> {
  approved?: boolean;
}

export interface Seat {
  name: string;
  state: SeatState | "away" | "blocked";
  /** Its harness, or a guest's kind of client. */
  harness: string;
  model?: string;
  task?: string;
  detail?: string;
  doing?: string;
  since?: string;
  /** Its messages that the owner has not read. */
  unread: number;
  /** The launch whose window there is to watch. */
  window?: string;
  guest?: { admin: boolean; trusted: boolean };
}

export interface Crew {
  seats: Seat[];
  /** By the id of each task in review that has one. */
  verdicts: Record<string, CardVerdict>;
  queued: string[];
  running: { tasks: string[]; command: string }[];
  pulse: boolean;
  standby: boolean;
}

export type JobKind = "review" | "merge" | "revert";

export interface Job {
  id: string;
  kind: JobKind;
  task: string;
  /** Once it has ended: what it did, or why it did not. */
  outcome?: string | Problem[];
}

export interface ShownNeed extends Need {
  /** A running PM will see to it, unless the owner is quicker. */
  withPm: boolean;
  title?: string;
  /** A question, in full. */
  text?: string;
}

export interface TaskView extends TaskDetail {
  deps: { id: string; status?: Status }[];
  /** Rounds of rework used. */
  rounds: number;
  /** It delivers findings and no code, so it is closed rather than merged. */
  findings: boolean;
  note?: string;
}

export interface Attempt extends Pick<ReviewHead, "verdict" | "reason" | "commit" | "time"> {
  /** Markdown. */
  text: string;
}

export interface GateLog {
  command: string;
  label: string;
  live: boolean;
  /** The end of its output, redacted. */
  text: string;
}

export interface DiffLine {
  kind: "add" | "del" | "normal" | "hunk";
  was?: number;
  now?: number;
  text: string;
}

export interface ChangedFile {
  path: string;
  from?: string;
  change?: "new" | "deleted";
  protection?: "test" | "config";
  added: number;
  removed: number;
  lines: DiffLine[];
  /** Some lines were left out. */
  cut: boolean;
}

export interface Diff {
  commit: string;
  /** Protected files first. */
  files: ChangedFile[];
}

export interface Upload {
  upload: string;
  name: string;
}

export interface ChatMessage extends Omit<Message, "attachments"> {
  /** `sent` to a seat that is listening, and `delivered` once it is acknowledged. */
  delivery: "waiting" | "sent" | "delivered";
  /** Only those that were uploaded here can be fetched. */
  files: { name: string; upload?: string; image?: boolean }[];
}

export interface Conversation {
  /** Oldest first. */
  messages: ChatMessage[];
  more: boolean;
}

export interface Hub {
  name: string;
  url: string;
  publicUrl: string | null;
  /** False for another project of this machine that has no server of its own. */
  served: boolean;
  /** Its address, while it runs. */
  tunnel: string | null;
  /** The clients that there is a snippet for. */
  kinds: readonly string[];
  connections: { name: string; transport: string; target: string }[];
}

export interface Invitation {
  joinUrl: string;
  joinExpires: string;
  snippet: { where: string; text: string };
}

export interface Views {
  machine: Machine;
  cards: Card[];
  crew: Crew;
  jobs: Job[];
  needs: ShownNeed[];
  /** Of a task's id, as are the three below. */
  task: TaskView;
  attempts: Attempt[];
  log: GateLog | null;
  diff: Diff | null;
  /** Of SEAT or SEAT:COUNT. */
  chat: Conversation;
  notes: ContextNote[];
  hub: Hub;
  /** Which speech engines the config names. */
  voice: { tts: boolean; stt: boolean; publicUrl?: string };
  /** What a notification could announce now. */
  notices: Pick<Notice, "key" | "category">[];
  /** Newest first. */
  decisions: ReturnType<typeof readDecisions>;
  /** The main settings, by their names for people. */
  config: Record<string, string[]>;
}

export type ViewName = keyof Views;

/** A diff runs git, so it is read only when asked for. */
export type LiveViewName = Exclude<ViewName, "diff">;

export interface ViewRequest {
  project: string;
  name: LiveViewName;
  of: string;
}

/** A view's new JSON: the first `head` characters of its last one, then `middle`, then the last `tail`. */
export interface Update {
  key: string;
  head: number;
  middle: string;
  tail: number;
}

export type TerminalEvent =
  { output: string } | { columns: number; rows: number; readOnly: boolean } | { problems: Problem[] };

interface Action<Input, Answer = unknown> {
  input: Input;
  answer: Answer;
}

type Pairs = Record<string, string>;
type Editable = Pick<TaskPatch, "title" | "priority" | "agent" | "labels" | "deps" | "scope" | "mayChange">;

export interface HubActions {
  addGuest: Action<{ name: string; kind?: string; admin?: boolean; trusted?: boolean }, Invitation>;
  inviteGuest: Action<{ name: string; rotate?: boolean }, Invitation>;
  changeGuest: Action<{ name: string; admin?: boolean; trusted?: boolean }>;
  removeGuest: Action<{ name: string }>;
  approveSignIn: Action<{ id: string; seat?: string; admin?: boolean }>;
  denySignIn: Action<{ id: string }>;
  addConnection: Action<{ name: string; url?: string; headers?: Pairs; command?: string[]; env?: Pairs }>;
  checkConnection: Action<{ name: string }, { tools: string[]; error?: string }>;
  removeConnection: Action<{ name: string }>;
  tunnel: Action<{ on: boolean }>;
  hubSettings: Action<{ name?: string; publicUrl?: string }>;
}

export interface Actions extends HubActions {
  create: Action<{ set: Editable; brief?: string; accept?: string }, { task: Task }>;
  edit: Action<{ id: string; set?: Editable; brief?: { was: string; now: string } }, { task: Task }>;
  setAside: Action<{ id: string; status: "todo" | "blocked" | "dropped"; reason?: string }>;
  close: Action<{ id: string; reason: string }>;
  note: Action<{ id: string; text: string }>;
  dispatch: Action<{ id: string; queue?: boolean }, { news: string }>;
  rework: Action<{ id: string; text?: string }, { news: string }>;
  approve: Action<{ id: string; reason: string; commit?: string }>;
  job: Action<{ kind: JobKind; id: string; commit?: string }, { job: string }>;
  say: Action<{ to: string; text: string; replyTo?: string; via?: string; attachments?: Upload[] }>;
  markRead: Action<{ ids: string[] }>;
  startPm: Action<object>;
  stop: Action<{ seat: string }>;
  resume: Action<{ name: string }>;
  standby: Action<{ on: boolean }>;
  pulse: Action<{ on: boolean }>;
  decide: Action<{ text: string; why: string }>;
  writeNote: Action<{ key: string; text: string }>;
}

export type ActionName = keyof Actions;
