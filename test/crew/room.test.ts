import fc from "fast-check";
import { expect, test } from "vitest";
import { findRoom, occupy, type Room, scopesOverlap, type Want } from "../../src/core/crew/room.ts";
import { hasRoundLeft } from "../../src/core/crew/work-record.ts";
import type { Review } from "../../src/core/ledger/reviews.ts";
import { parseConfig } from "../../src/core/project/config-file.ts";

const config = parseConfig(`format: 1
agents: { check: pi, a: pi, b: { harness: pi, model: v/small }, c: claude }
reviewer: check
models: { hard: "v/big:high" }
limits: { workers: 2, backlog: 3, memory: 1GB, models: { v/big: 1 } }`);

const EMPTY: Room = {
  seats: Object.keys(config.agents).map((name) => ({ name, active: false })),
  underWay: [],
  backlog: 0,
};

const want = (id: string, task = {}, rest = {}): Want => ({
  task: { id, scope: [], category: null, ...task },
  continuing: false,
  ...rest,
});

function roomWith(...wants: Want[]) {
  return wants.reduce((room, next) => {
    const { place } = findRoom(config, room, next);
    return place ? occupy(room, next, place) : room;
  }, EMPTY);
}

const HARD = { category: "hard" };
const AUTH = { scope: ["src/auth/**"] };

test.each<[string, Room, Want, string]>([
  ["the reviewer's seat is kept for reviews", EMPTY, want("T"), "a"],
  ["a category picks the model", EMPTY, want("T", HARD, { seat: "b" }), "b v/big:high"],
  ["else the seat does", EMPTY, want("T", {}, { seat: "b" }), "b v/small"],
  ["a task keeps its model", EMPTY, want("T", HARD, { model: "old", harness: "claude" }), "c old"],
  ["and prefers its conversation", EMPTY, want("T", {}, { prefer: "c" }), "c"],
  ["a named seat is busy", roomWith(want("U")), want("T", {}, { seat: "a" }), "no-free-seat"],
  ["too many workers", roomWith(want("U"), want("V")), want("T"), "worker-limit"],
  ["a task does not count against itself", roomWith(want("U"), want("T")), want("T"), "b v/small"],
  ["a model is full", roomWith(want("U", HARD)), want("T", HARD), "model-limit"],
  [
    "all at once",
    { ...roomWith(want("U", AUTH)), backlog: 3, freeMemory: 1023 },
    want("T", AUTH),
    "low-memory review-backlog scope-overlap",
  ],
  [
    "rework passes backlog and scope",
    { ...roomWith(want("U", AUTH)), backlog: 3 },
    want("T", AUTH, { continuing: true }),
    "b v/small",
  ],
])("room: %s", (_name, room, wanted, expected) => {
  const { place, blockers } = findRoom(config, room, wanted);
  expect((blockers?.map(({ code }) => code) ?? [place?.seat, place?.model]).join(" ").trim()).toBe(expected);
});

test.each([
  ["src/**", "src/auth/a.ts", true],
  ["./src/auth/", "src/auth/*.ts", true],
  ["**/*.md", "src/a.ts", true],
  ["src/auth/**", "src/authz/**", false],
  ["src/a.ts", "src/b.ts", false],
  ["!src/**", "src/b.ts", false],
])("the scopes %s and %s overlap: %s", (a, b, expected) => {
  expect([scopesOverlap([a], [b]), scopesOverlap([b], [a])]).toEqual([expected, expected]);
});

test("no order of starts passes a limit or lets scopes overlap", () => {
  const task = fc.record({ category: fc.constantFrom("hard", null), scope: fc.subarray(["a/**", "a/b/**", "c/**"]) });
  const property = fc.property(fc.array(task), (tasks) => {
    const { seats, underWay } = roomWith(...tasks.map((fields, at) => want(`T${at}`, fields)));
    expect(seats.filter((seat) => seat.active).length).toBe(underWay.length);
    expect(underWay.length).toBeLessThanOrEqual(2);
    expect(seats.filter((seat) => seat.model?.startsWith("v/big")).length).toBeLessThanOrEqual(1);
    expect(scopesOverlap(underWay[0]?.scope ?? [], underWay[1]?.scope ?? [])).toBe(false);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [1, { verdict: "FAIL", reason: "gate", base: "new" }, true],
  [2, { verdict: "FAIL", reason: "gate", base: "new" }, false],
  [2, { verdict: "FAIL", reason: "conflict", base: "new" }, true],
  [2, { verdict: "FAIL", reason: "conflict", base: "old" }, false],
  [2, { verdict: "ERROR", reason: "base-red", base: "old" }, true],
])("with %i of 2 rounds used, %o may go back: %s", (used, review, expected) => {
  expect(hasRoundLeft(2, { base: "old", rounds: ["a", "b"].slice(0, used) }, review as Review)).toBe(expected);
});
