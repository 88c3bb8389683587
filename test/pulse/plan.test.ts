import fc from "fast-check";
import { expect, test } from "vitest";
import { scopesOverlap } from "../../src/core/crew/room.ts";
import { afterOutcome, afterStart, pruned, RETRY_DELAYS } from "../../src/features/pulse/plan/memory.ts";
import { plan } from "../../src/features/pulse/plan/plan.ts";
import { type Action, isCrew, isMail, type State, tasksOf } from "../../src/features/pulse/plan/state.ts";
import { NOW, states } from "./states.ts";

function always(name: string, check: (state: State, actions: Action[]) => void) {
  test(name, () => {
    const property = fc.property(states, (state) => check(state, plan(state).actions));
    fc.assert(property, { seed: 4, numRuns: 400, unbiased: true });
  });
}

/** The tasks that the actions of one kind are about. */
function subjects(state: State, actions: Action[], ...kinds: Action["kind"][]) {
  const ids = actions.filter(({ kind }) => kinds.includes(kind)).flatMap(tasksOf);
  return state.tasks.filter(({ id }) => ids.includes(id));
}

always("the same state gives the same plan, and is left as it was", (state, actions) => {
  const copy = structuredClone(state);
  expect(plan(copy).actions).toEqual(actions);
  expect(copy).toEqual(state);
});

always("no task is in two actions at once, begun or planned", (state, actions) => {
  const busy = actions.filter((action) => !isMail(action));
  const next = plan({ ...state, busy }).actions;
  const ids = [...busy, ...next].flatMap(tasksOf);
  expect(ids).toEqual([...new Set(ids)]);
  if (busy.some(isCrew)) expect(next.filter(isCrew)).toEqual([]);
  const count = (kind: string) => [...busy, ...next].filter((action) => action.kind === kind).length;
  expect(count("merge")).toBeLessThanOrEqual(1);
  expect(count("review")).toBeLessThanOrEqual(state.config.limits.gates);
});

always("only a run merges, and never what is held, red or ahead of its dependencies", (state, actions) => {
  const batch = subjects(state, actions, "merge");
  for (const { driven, status, verdict, unmet, unapplied } of batch) {
    expect({ driven, status, unapplied }).toEqual({ driven: true, status: "review", unapplied: false });
    if (verdict) expect(verdict).toMatchObject({ mayLand: true, outdated: false });
    expect(batch.map(({ id }) => id)).toEqual(expect.arrayContaining(unmet));
  }
});

always("a merge takes all that has passed", (state, actions) => {
  const passed = state.tasks.filter(
    ({ driven, verdict, unmet }) => driven && verdict?.mayLand && !verdict.outdated && unmet.length === 0,
  );
  if (state.baseCheckedOut) expect(subjects(state, actions, "merge")).toEqual(expect.arrayContaining(passed));
});

always("a start keeps to seats, limits, dependencies and scopes", (state, actions) => {
  const started = subjects(state, actions, "dispatch", "unqueue");
  const seats = actions.flatMap((action) => (action.kind === "dispatch" ? action.seat : []));
  expect(seats).toEqual([...new Set(seats)]);
  for (const seat of seats) expect(state.room.seats.find(({ name }) => name === seat)?.task).toBeUndefined();
  expect(seats).not.toContain("judge");
  const active = state.room.seats.filter((seat) => seat.active).length;
  expect(started.length).toBeLessThanOrEqual(Math.max(0, state.config.limits.workers - active));
  for (const task of started.filter(({ status }) => status === "todo")) {
    expect(task.unmet).toEqual([]);
    expect(task.driven || task.queued !== undefined).toBe(true);
    const rivals = [...state.room.underWay, ...started.flatMap((other) => (other === task ? [] : other.want.task))];
    expect(rivals.filter(({ scope }) => scopesOverlap(scope, task.want.task.scope))).toEqual([]);
  }
});

always("only a current FAIL goes back, and it is blocked once its rounds are used", (state, actions) => {
  for (const action of actions) {
    if (action.kind !== "rework" && !(action.kind === "block" && !action.seat)) continue;
    const { verdict } = subjects(state, [action], action.kind)[0];
    expect(verdict).toMatchObject({ verdict: "FAIL", outdated: false, roundLeft: action.kind === "rework" });
  }
});

always("a worker is resumed only when dead and under the cap, and nudged only once", (state, actions) => {
  for (const { id, lost } of subjects(state, actions, "resume")) {
    expect(lost).toBe("dead");
    expect(state.memory.restarts[id].length).toBeLessThan(state.config.limits.restarts);
  }
  const nudged = actions.flatMap((action) => (action.kind === "nudge" ? action.seat : []));
  expect(nudged).toEqual(state.agents.filter(({ idle }) => idle && !idle.nudged).map(({ name }) => name));
});

always("the PM is woken for news alone, once, and never during standby", (state, actions) => {
  const { pm, standby, memory } = state;
  const hasNews = pm.pending.some(({ key }) => !memory.told.includes(key));
  expect(actions.filter(({ kind }) => kind === "wake")).toHaveLength(Number(hasNews && pm.canHear && !standby));
  if (standby) expect(actions).not.toContainEqual({ kind: "start-pm" });
  const after = actions.reduce((known, action) => afterStart(known, state, action), memory);
  expect(plan({ ...state, memory: after }).actions.map(({ kind }) => kind)).not.toContain("wake");
});

always("without the base checked out, nothing writes the ledger", (state) => {
  expect(plan({ ...state, baseCheckedOut: false }).actions.flatMap(tasksOf)).toEqual([]);
});

always("a run goes on while it has an action or a worker", (state, actions) => {
  const driven = new Set(state.tasks.filter((task) => task.driven).map(({ id }) => id));
  const working = state.agents.some(
    ({ state, task }) => driven.has(task) && ["working", "rate-limited"].includes(state),
  );
  if (working || actions.flatMap(tasksOf).some((id) => driven.has(id))) expect(plan(state).finished).toBe(false);
});

test("a rate limit is tried ever more rarely, and costs no round", () => {
  const [state] = fc.sample(states, { seed: 1, numRuns: 1 });
  const task = { id: "T1", status: "wip", driven: true, stamp: "", unmet: [], agent: "local" };
  const agent = { name: "a", state: "rate-limited", task: "T1", purpose: "work", since: NOW };
  const limited = { ...state, tasks: [task], agents: [agent], pm: undefined } as State;
  const minutes = Array.from({ length: 6 }, () => {
    limited.now = plan(limited).wakeAt;
    const { actions } = plan(limited);
    expect(actions).toMatchObject([{ kind: "retry", seat: "a" }]);
    limited.memory = afterStart(limited.memory, limited, actions[0]);
    const waited = limited.now - agent.since;
    agent.since = limited.now;
    return waited / 60_000;
  });
  expect(minutes).toEqual([1, 2, 4, 8, 15, 15]);
});

test.for([
  { name: "is refused", code: "local-changes", most: 1 },
  { name: "crashes", code: "crashed", most: RETRY_DELAYS.length + 1 },
  { name: "changes nothing", code: undefined, most: RETRY_DELAYS.length + 1 },
])("the engine comes to rest when every action $name", ({ code, most }) => {
  const outcome = { problems: code ? [{ code, message: "No.", fix: "" }] : [] };
  const property = fc.property(states, (first) => {
    const state = { ...first, pm: undefined, agents: first.agents.map((agent) => ({ ...agent, idle: undefined })) };
    const tries = new Map<string, number>();
    for (let turn = 0; state.now < NOW + 600_000; turn++) {
      expect(turn).toBeLessThan(500);
      state.memory = pruned(state);
      const { actions, wakeAt = Number.POSITIVE_INFINITY } = plan(state);
      for (const action of actions) {
        state.memory = afterStart(state.memory, state, action);
        if (!isMail(action)) state.memory = afterOutcome(state.memory, state, action, outcome, state.now);
        for (const key of tasksOf(action).map((id) => action.kind + id)) tries.set(key, (tries.get(key) ?? 0) + 1);
      }
      if (actions.length === 0) state.now = wakeAt;
    }
    expect(Math.max(0, ...tries.values())).toBeLessThanOrEqual(most);
  });
  fc.assert(property, { seed: 4, numRuns: 100, unbiased: true });
});
