import type { Redactor } from "#system/redact.ts";
import { oneLine } from "#system/text.ts";
import type { Activity, Signal } from "./harness.ts";

/** All that the signals so far add up to. */
export interface AgentState extends Omit<Signal, "phase" | "received" | "at"> {
  phase: NonNullable<Signal["phase"]> | "starting";
  /** When the phase was last told. */
  since: number;
  /** When a request was last known to fail or succeed, or else the turn began. */
  checkedAt: number;
  /** How many turns have begun. */
  turns: number;
  /** The conversation's cost, as the meter has added it up. */
  cost?: number;
}

export function initialState(now: number, costSoFar?: number): AgentState {
  return { phase: "starting", since: now, checkedAt: now, turns: 0, cost: costSoFar };
}

function withTotals(state: AgentState, { session = state.session, transcript, usage, meter }: Signal): AgentState {
  const another = state.session !== undefined && session !== state.session;
  const next = { ...state, session, ...(another && { transcript: undefined, usage: undefined, cost: undefined }) };
  next.transcript = transcript ?? next.transcript;
  next.usage = usage ?? next.usage;
  if (meter === undefined) return next;
  // The first reading of a resumed conversation may include what has been counted already.
  const before = state.meter ?? (meter >= (state.cost ?? 0) ? (state.cost ?? 0) : 0);
  return { ...next, meter, cost: (next.cost ?? 0) + (meter >= before ? meter - before : meter) };
}

/** Signals from a transcript or a probe can come late, or be from an earlier launch, so older news never wins. */
export function advance(state: AgentState, signal: Signal, now: number): AgentState {
  const { phase, question, doing, needsTyping, at = now } = signal;
  const next = withTotals(state, signal);
  const beginsTurn = phase === "working" && at >= state.since && (state.phase === "idle" || state.turns === 0);
  const error = signal.error ?? (beginsTurn || doing ? "" : undefined);
  if (beginsTurn) Object.assign(next, { turns: state.turns + 1, needsTyping: false });
  if (error !== undefined && at >= state.checkedAt) Object.assign(next, { error: error || undefined, checkedAt: at });
  if (at < state.since) return next;

  next.needsTyping = needsTyping ?? next.needsTyping;
  next.doing = phase === "idle" ? undefined : (doing ?? state.doing);
  if (!phase) return next;
  return { ...next, phase, since: at, question: phase === "dialog" ? (state.question ?? question) : undefined };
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
    detail: shown(
      state.phase === "dialog" ? (state.question ?? `A dialog is open. ${state.doing ?? ""}`) : state.error,
    ),
    doing: shown(state.doing),
    // Before its first turn there is nothing to resume. Usage means nothing without its conversation.
    session: state.turns > 0 ? state.session : undefined,
    usage: state.turns > 0 && state.usage ? { cost: state.cost, ...state.usage } : undefined,
  };
}
