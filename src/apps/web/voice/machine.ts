// Every decision of a call, as a pure function. call.ts feeds it events and carries out its effects.
import { before, isStray, type Keywords } from "./turn.ts";

export const FILLER = "One moment.";
const TIMES = { filler: 3000, status: 15_000, statusGap: 20_000, away: 60_000 };

export interface CallState {
  phase: "live" | "paused" | "ended";
  pausedAt: number;
  /** The turn so far, and a guess at the utterance that is under way. */
  turn: string;
  guess: string;
  /** Utterances that have begun and are not transcribed yet. They are answered in order. */
  open: number;
  /** How many of them the Send button waits for, and how many were cleared. */
  sendAfter: number;
  discard: number;
  /** There is a sound, and it is not known yet whether it is words. */
  lowered: boolean;
  saying?: { text: string; aside: boolean };
  queue: string[];
  /** The last sentences that were played, and whether the open utterances began during them. */
  played: string[];
  overlapped: boolean;
  /** While a reply is awaited: when the filler and the next status are due. */
  waiting?: { filler?: number; status: number };
}

export type CallEvent =
  | { type: "sound" | "send" | "clear" | "said" | "hidden" | "shown" | "devices" | "hang-up" }
  | { type: "guess" | "heard" | "unsent"; text: string }
  | { type: "reply"; sentences: string[] }
  /** `status` is what there is to say about the other side, if anything. */
  | { type: "tick"; status?: string };

export type Effect =
  | { type: "listen" | "release" | "flush" | "hush" | "lower" | "raise" | "cleared" }
  | { type: "post" | "speak" | "prepare"; text: string }
  | { type: "end"; unsent: string; away: boolean };

export const START: CallState = {
  ...{ phase: "live", pausedAt: 0, turn: "", guess: "", open: 0, sendAfter: 0, discard: 0 },
  ...{ lowered: false, queue: [], played: [], overlapped: false },
};

interface Step {
  state: CallState;
  effects: Effect[];
  now: number;
  keywords: Keywords;
}

function joined(...parts: string[]): string {
  return parts.filter(Boolean).join(" ");
}

function hush({ state, effects }: Step): void {
  if (state.saying) effects.push({ type: "hush" });
  state.saying = undefined;
}

function speak({ state, effects }: Step, text: string, aside: boolean): void {
  state.saying = { text, aside };
  state.played = [...state.played.slice(-3), text];
  state.overlapped ||= state.open > 0;
  effects.push({ type: "speak", text });
}

function post({ state, effects, now }: Step, text: string): void {
  state.turn = "";
  if (!text) return;
  state.waiting = { filler: now + TIMES.filler, status: now + TIMES.status };
  effects.push({ type: "post", text });
}

/** Gives the owner's words in a transcript. Any at all stop the reply that is playing. */
function takeWords(step: Step, text: string): string {
  const { state } = step;
  if (!text || state.discard > 0 || (state.overlapped && isStray(text, state.played.join(" ")))) return "";
  if (state.saying) state.queue = [];
  hush(step);
  return text;
}

function heard(step: Step, text: string): void {
  const { state, effects, keywords } = step;
  const words = takeWords(step, text);
  const pressedSend = state.sendAfter === 1;
  for (const count of ["open", "sendAfter", "discard"] as const) state[count] = Math.max(0, state[count] - 1);
  state.turn = joined(state.turn, words);
  state.guess = "";
  state.lowered = state.open > 0;
  state.overlapped &&= state.open > 0;
  const finished = words ? before(state.turn, keywords.send) : undefined;
  if (words && before(state.turn, keywords.cancel) !== undefined) {
    state.turn = "";
    effects.push({ type: "cleared" });
  } else if (finished !== undefined || pressedSend) post(step, finished ?? state.turn);
}

/** The filler and the status are spoken only into silence. */
function tick(step: Step, status: string | undefined): void {
  const { state, now } = step;
  const { waiting } = state;
  if (!waiting || state.phase !== "live" || state.saying || state.open > 0 || state.turn) return;
  if (status && now >= waiting.status) {
    state.waiting = { status: now + TIMES.statusGap };
    speak(step, status, true);
  } else if (waiting.filler !== undefined && now >= waiting.filler) {
    state.waiting = { status: waiting.status };
    speak(step, FILLER, true);
  }
}

function end(step: Step, away: boolean): void {
  const { state, effects } = step;
  hush(step);
  state.phase = "ended";
  effects.push({ type: "release" }, { type: "end", unsent: joined(state.turn, state.guess), away });
}

function pause(step: Step): void {
  const { state, effects, now } = step;
  if (state.saying && !state.saying.aside) state.queue = [state.saying.text, ...state.queue];
  hush(step);
  state.phase = "paused";
  state.pausedAt = now;
  effects.push({ type: "release" });
}

function apply(step: Step, event: CallEvent): void {
  const { state, effects, now } = step;
  switch (event.type) {
    case "sound":
      state.open++;
      state.lowered = true;
      state.overlapped ||= state.saying !== undefined;
      break;
    case "guess":
      state.guess = takeWords(step, event.text);
      state.lowered = false;
      break;
    case "heard":
      heard(step, event.text);
      break;
    case "send":
      state.sendAfter = state.open;
      if (state.open > 0) effects.push({ type: "flush" });
      else post(step, state.turn);
      break;
    case "clear":
      Object.assign(state, { turn: "", guess: "", sendAfter: 0, discard: state.open });
      effects.push({ type: "flush" }, { type: "cleared" });
      break;
    case "unsent":
      state.turn = joined(event.text, state.turn);
      state.waiting = undefined;
      break;
    case "reply":
      if (state.saying?.aside) hush(step);
      state.queue = [...state.queue, ...event.sentences];
      state.waiting = undefined;
      break;
    case "said":
      state.saying = undefined;
      break;
    case "tick":
      tick(step, event.status);
      break;
    case "hidden":
      if (state.phase === "live") pause(step);
      break;
    case "shown":
      if (state.phase === "live") break;
      state.phase = "live";
      if (now - state.pausedAt > TIMES.away) end(step, true);
      else effects.push({ type: "listen" });
      break;
    case "devices":
      if (state.phase === "live") effects.push({ type: "listen" });
      break;
    case "hang-up":
      end(step, false);
  }
}

export function advance(
  was: CallState,
  event: CallEvent,
  now: number,
  keywords: Keywords,
): Pick<Step, "state" | "effects"> {
  if (was.phase === "ended") return { state: was, effects: [] };
  const step: Step = { state: { ...was }, effects: [], now, keywords };
  const { state, effects } = step;
  apply(step, event);
  if (state.lowered !== was.lowered) effects.push({ type: state.lowered ? "lower" : "raise" });
  const [first, ...rest] = state.queue;
  // A reply waits for the owner to draw breath.
  if (first && state.phase === "live" && !state.saying && !state.guess) {
    state.queue = rest;
    speak(step, first, false);
  }
  const [next] = state.queue;
  if (next && state.queue !== was.queue) effects.push({ type: "prepare", text: next });
  return { state, effects };
}
