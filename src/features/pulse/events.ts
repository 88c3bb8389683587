import type { Verdict } from "#core/ledger/reviews.ts";
import type { NeedKind } from "#core/overview/need.ts";

export interface EngineEvent {
  kind:
    | "started"
    | "queued"
    | "reported"
    | "verdict"
    | "sent-back"
    | "resumed"
    | "read"
    | "landed"
    | "pull-request"
    | "nudged"
    | "woke"
    | "need"
    | "notice";
  /** One sentence or two, for a person. */
  text: string;
  task?: string;
  seat?: string;
  verdict?: Verdict;
  need?: NeedKind;
  /** The command that a need calls for. */
  next?: string;
  time: string;
}

export type News = Omit<EngineEvent, "time">;
