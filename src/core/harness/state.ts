import type { Redactor } from "#system/redact.ts";
import { oneLine } from "#system/text.ts";
import type { Activity, Signal } from "./harness.ts";

/** All that the signals so far add up to. */
export interface AgentState extends Omit<Signal, "phase" | "received" | "at"> {
  phase: NonNullable<Signal["phase"]> | "starting";
  /** When the phase was last told. */
  since: number;
  /** How many turns have begun. */
  turns: number;
}

export function initialState(now: number): AgentState {
  return { phase: "starting", since: now, turns: 0 };
}

export function advance(state: AgentState, signal: Signal, now: number): AgentState {
  const { session = state.session, transcript, usage, phase, question, error, doing, at = now } = signal;
  const kept = session === state.session ? state : undefined;
  const next = { ...state, session, transcript: transcript ?? kept?.transcript, usage: usage ?? kept?.usage };
  // A transcript also tells of earlier launches, and a probe's answer may be overtaken by a hook.
  if (at < state.since) return next;

  const beginsTurn = phase === "working" && (state.phase === "idle" || state.turns === 0);
  if (beginsTurn) next.turns++;
  if (beginsTurn || doing) next.error = undefined;
  if (doing) next.doing = doing;
  if (error !== undefined) next.error = error || undefined;
  if (!phase) return next;
  next.question = phase === "dialog" ? (state.question ?? question) : undefined;
  if (phase === "idle") next.doing = undefined;
  return { ...next, phase, since: at };
}

/** Waiting mends none of these, though some come with status 429. */
const NEEDS_A_PERSON =
  /\b40[123]\b|authenticat|unauthori[sz]ed|api.key|\/login|log ?in again|insufficient.(quota|credit|balance|fund)|credit balance|billing.error/i;
const LIMITED =
  /\b(429|529)\b|rate.?limit|too many requests|usage.limit|limit reached|quota|resource.exhausted|overloaded/i;

function stateOf({ phase, error = "" }: AgentState): Activity["state"] {
  if (phase === "dialog") return "needs-you";
  if (NEEDS_A_PERSON.test(error)) return phase === "idle" ? "needs-you" : phase;
  return LIMITED.test(error) ? "rate-limited" : phase;
}

export function activityOf(state: AgentState, redact: Redactor): Activity {
  const shown = (text: string | undefined): string | undefined => text && oneLine(redact(text), 160);
  return {
    state: stateOf(state),
    detail: shown(state.phase === "dialog" ? (state.question ?? "A dialog is open.") : state.error),
    doing: shown(state.doing),
    // Before its first turn there is nothing to resume.
    session: state.turns > 0 ? state.session : undefined,
    usage: state.usage,
  };
}
