import fc from "fast-check";
import { emptyMemory } from "../../src/core/overview/engine-memory.ts";
import { parseConfig } from "../../src/core/project/config-file.ts";
import type { AgentState, State, TaskState } from "../../src/features/pulse/plan/state.ts";

export const NOW = 1_800_000_000_000;
const SEATS = ["a", "b", "c", "judge"];
const CONFIG = parseConfig(`format: 1\nagents: [${SEATS}]\nreviewer: judge`);
const rarely = fc.nat(4).map((roll) => roll === 0);

const verdict = fc.record({
  verdict: fc.constantFrom("PASS", "FAIL", "HOLD", "ERROR"),
  approved: rarely,
  outdated: rarely,
  baseMoved: rarely,
  roundLeft: fc.boolean(),
  pullRequest: fc.constant(false),
  reviewer: fc.constantFrom(undefined, "judge"),
});

const task = fc.record({
  status: fc.constantFrom("todo", "todo", "wip", "review", "review", "blocked"),
  verdict: fc.option(verdict, { nil: undefined, freq: 3 }),
  deps: fc.uniqueArray(fc.nat(20), { maxLength: 1 }),
  scope: fc.constantFrom([], [], ["src/**"], ["src/a/**"], ["docs/**"]),
  seatState: fc.constantFrom("working", "idle", "dead", "dead", "rate-limited", "needs-you", "stalled", "stopped"),
  ...{ queued: rarely, unapplied: rarely, personal: rarely, outside: rarely, nudged: fc.boolean() },
  restarts: fc.nat(4),
});

const project = fc.record({
  mode: fc.constantFrom("pulse", "run"),
  tasks: fc.array(task, { maxLength: 12, size: "max" }),
  limits: fc.record({ workers: fc.integer({ min: 1, max: 4 }), gates: fc.integer({ min: 1, max: 3 }) }),
  ...{ standby: rarely, noBase: fc.nat(9), canHear: fc.boolean(), missed: rarely },
  pending: fc.uniqueArray(fc.constantFrom("x", "y", "z")),
  told: fc.uniqueArray(fc.constantFrom("x", "y", "z")),
});

/** States that could be read from a real project: a seat holds one task, and only a task under way has a seat. */
export const states = project.map((drawn): State => {
  const memory = { ...emptyMemory(), told: drawn.told };
  const agents: AgentState[] = [];
  const tasks = drawn.tasks.map((one, at): TaskState => {
    const id = `T${at}`;
    const { status, scope, seatState } = one;
    const judged = status === "review" && !one.unapplied ? one.verdict : undefined;
    const isGreen = judged?.verdict === "PASS" || judged?.verdict === "HOLD";
    const name =
      (status === "wip" || (status === "review" && !isGreen)) && !one.personal && SEATS.slice(0, 3)[agents.length];
    const state = status === "wip" ? seatState : "idle";
    const idle = status === "wip" && state === "idle" ? { turn: "1", due: NOW - 1, nudged: one.nudged } : undefined;
    if (name) agents.push({ name, state, task: id, purpose: "work", since: NOW - 1000, idle, awaitsAnswer: false });
    memory.restarts[id] = Array(one.restarts).fill(NOW - 1000);
    return {
      ...{ id, status, stamp: "same", unapplied: status === "review" && one.unapplied },
      driven: drawn.mode === "run" && !one.outside,
      unmet: one.deps.filter((other) => other < at).map((other) => `T${other}`),
      agent: one.personal ? "none" : "local",
      want: { task: { id, scope, category: null }, continuing: status !== "todo" },
      queued: one.queued && !one.personal && (status === "todo" || (status === "wip" && !name)) ? at : undefined,
      verdict: judged && { ...judged, mayLand: judged.verdict === "PASS" || (isGreen && judged.approved) },
      lost: name && state === "dead" ? "dead" : undefined,
    };
  });
  const underWay = tasks.filter(
    ({ status, verdict }) => status === "wip" || (status === "review" && verdict?.verdict !== "HOLD"),
  );
  const seats = SEATS.map((name) => {
    const agent = agents.find((other) => other.name === name);
    return { name, task: agent?.task ?? undefined, active: agent?.state === "working" };
  });
  const pending = drawn.pending.map((key) => ({ key, since: NOW - 60_000, wakes: true }));
  return {
    ...{ now: NOW, mode: drawn.mode, configStamp: 1, standby: drawn.standby, tasks, agents, memory, busy: [] },
    config: { ...CONFIG, limits: { ...CONFIG.limits, ...drawn.limits } },
    baseCheckedOut: drawn.noBase > 0,
    pm: { canHear: drawn.canHear, missed: drawn.missed, wakeMail: [], pending },
    room: { seats, backlog: 0, underWay: underWay.flatMap(({ want }) => want?.task ?? []) },
  };
});
