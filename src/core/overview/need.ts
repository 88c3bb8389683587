import type { SignIn } from "../project/sign-ins.ts";

export type NeedKind =
  | "hold"
  | "question"
  | "blocked"
  /** A FAIL that no worker will get back. */
  | "failed"
  | "pull-request"
  /** The findings of a task that delivers no code. */
  | "report"
  /** Unread turns. */
  | "meeting"
  /** A guest's commit, which runs here only once it is asked for. */
  | "guest-work"
  /** An OAuth client asks for a seat. */
  | "sign-in"
  | "dialog"
  /** It failed before an agent could start. */
  | "setup"
  | "dead"
  | "stalled"
  | "stopped"
  /** Went idle without reporting. */
  | "idle"
  | "error"
  /** The pulse or a run tried something and was refused. */
  | "refused"
  | "no-room"
  /** An unreadable file, a duplicate id, a cycle, or a dependency that is unknown or dropped. */
  | "ledger"
  | "brief-gone"
  | "pm-down"
  | "no-base"
  /** Only at the end of a run: any other reason why one of its tasks stands still. */
  | "left";

/** Something that will not move until a person, or the PM, acts. */
export interface Need {
  /** The same for as long as it is the same need, so that it can be announced once. */
  key: string;
  kind: NeedKind;
  /** Who is to act. With no PM at work, all of them are the owner's. */
  for: "pm" | "owner";
  task?: string;
  seat?: string;
  /** The id of a question. */
  question?: string;
  signIn?: SignIn;
  /** One line. */
  message: string;
  /** The last lines of what failed. */
  output?: string;
  /** The command to run, or advice that ends with it. */
  next: string;
  /** How many open tasks wait behind it. */
  blocks: number;
  since?: string;
}

export type Unranked = Omit<Need, "blocks" | "for"> & Partial<Pick<Need, "blocks" | "for">>;

/** These call for a judgement. The other kinds call for a repair. */
export function isDecision({ kind }: Need): boolean {
  return [
    "hold",
    "question",
    "blocked",
    "failed",
    "pull-request",
    "report",
    "guest-work",
    "sign-in",
    "meeting",
  ].includes(kind);
}
