import { planAgents } from "./agents.ts";
import { Draft } from "./draft.ts";
import { attemptKey, notBefore } from "./memory.ts";
import { planReports } from "./reports.ts";
import { planStarts } from "./starts.ts";
import { isCrew, isMail, type Plan, type State } from "./state.ts";

/** Whoever stored a change usually applies it within this time. */
const SETTLE_PATIENCE_MS = 500;

/** Finishes what a sandbox or a kill left half done. Says whether that is still to come. */
function planRepairs(draft: Draft): boolean {
  const { unsettled, memory } = draft.state;
  if (!unsettled) return false;
  const due = Math.max(unsettled.since + SETTLE_PATIENCE_MS, notBefore(memory, attemptKey("settle"), unsettled.stamp));
  if (draft.isDue(due)) draft.add({ kind: "settle" });
  return Number.isFinite(due);
}

/** What to do now. The same state always gives the same plan. */
export function plan(state: State): Plan {
  const draft = new Draft(state);
  const repairing = state.baseCheckedOut && planRepairs(draft);
  if (state.baseCheckedOut) {
    planReports(draft);
    planStarts(draft);
  }
  planAgents(draft);

  const { actions, wakeAt, moving, crowdedOut } = draft;
  const canMove = (id: string): boolean => moving.has(id) || (crowdedOut.has(id) && moving.size > 0);
  const inHand = [...state.busy, ...actions].some((action) => isCrew(action) || isMail(action));
  const landing = state.busy.some(({ kind }) => kind === "merge");
  const finished = !repairing && !inHand && !landing && !state.tasks.some(({ id, driven }) => driven && canMove(id));
  return { actions, wakeAt, moving, finished };
}
