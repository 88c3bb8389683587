import { MINUTE } from "#system/time.ts";
import type { Draft } from "./draft.ts";
import { mayRestart } from "./starts.ts";
import type { AgentState, PmState } from "./state.ts";

// What is said to live agents, and to the PM.

/** A rate limit is first tried after this many times `limits.idle`, and then ever more rarely. */
const FIRST_RETRY = 3;
const LONGEST_RETRY_MS = 15 * MINUTE;

/** Work that turns up within this time goes into one wake. */
const GATHER_MS = 2000;

function planRateLimit(draft: Draft, { name, since, task }: AgentState): void {
  const { memory, config } = draft.state;
  const last = memory.limited[name];
  const tries = last && since - last.at < LONGEST_RETRY_MS ? last.tries : 0;
  const wait = Math.min(config.limits.idle * FIRST_RETRY * 2 ** tries, LONGEST_RETRY_MS);
  if (draft.isDue(Math.max(since, last?.at ?? 0) + wait, task)) {
    draft.add({ kind: "retry", seat: name, tries: tries + 1 });
  }
}

function planAgent(draft: Draft, agent: AgentState): void {
  const { name, state, task, idle, retryMail, purpose } = agent;
  const isLimited = state === "rate-limited";
  if (task && (isLimited || state === "starting" || state === "working") && !agent.awaitsAnswer) draft.moving.add(task);
  // The CLI has got through by itself, and the message would only cost a turn.
  if (retryMail && !isLimited) draft.add({ kind: "withdraw", seat: name, mail: [retryMail] });
  if (isLimited && !retryMail && !(purpose === "pm" && draft.state.standby)) planRateLimit(draft, agent);
  if (idle && draft.isDue(idle.due, task) && !idle.nudged) {
    draft.add({ kind: "nudge", seat: name, turn: idle.turn });
    if (task) draft.moving.add(task);
  }
}

function planPm(draft: Draft, { pending, wakeMail, canHear, missed }: PmState): void {
  const { memory, standby, mode, busy } = draft.state;
  if (standby || pending.length === 0) {
    if (wakeMail.length > 0) {
      draft.add({ kind: "withdraw", seat: "pm", mail: wakeMail });
      return;
    }
    if (standby) return;
  }
  const told = new Set(memory.told);
  const news = pending.filter(({ key, wakes }) => wakes && !told.has(key));
  const first = news.reduce((earliest, { since }) => Math.min(earliest, since), Number.POSITIVE_INFINITY);
  // A run may be about to end, so it holds nothing back.
  if (canHear && draft.isDue(first + (mode === "pulse" ? GATHER_MS : 0))) {
    draft.add({ kind: "wake", replaces: wakeMail });
  }
  if (missed && !busy.some(({ kind }) => kind === "start-pm") && mayRestart(draft, "pm")) {
    draft.add({ kind: "start-pm" });
  }
}

export function planAgents(draft: Draft): void {
  const { agents, tasks, pm } = draft.state;
  for (const agent of agents) {
    const task = tasks.find(({ id }) => id === agent.task);
    const isAtWork = task?.status === (agent.purpose === "work" ? "wip" : "review");
    if (agent.purpose === "pm" ? pm : isAtWork) planAgent(draft, agent);
    // A reader at a dialog keeps its action open, though only a person can move it.
    if (task && agent.purpose === "review" && agent.state === "needs-you") draft.moving.delete(task.id);
  }
  for (const { id, status, agent } of tasks) if (status === "wip" && agent === "guest") draft.moving.add(id);
  if (pm) planPm(draft, pm);
}
