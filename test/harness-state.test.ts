import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { claude } from "../src/core/harness/clis/claude.ts";
import { codex } from "../src/core/harness/clis/codex.ts";
import { gemini } from "../src/core/harness/clis/gemini.ts";
import type { Signal } from "../src/core/harness/harness.ts";
import { activityOf, advance, initialState } from "../src/core/harness/state.ts";
import { followRecords } from "../src/core/harness/transcript.ts";
import { createRedactor } from "../src/system/redact.ts";
import { sandbox } from "./support/sandbox.ts";

const SECRET = "s3cret-".repeat(40);
const working: Signal = { phase: "working", session: "one" };
const idle: Signal = { phase: "idle" };
const usage = { inputTokens: 10, outputTokens: 1 };

/** Signals without a time of their own come at 101, 102 and so on, after a launch at 100. */
function after(signals: Signal[], costSoFar?: number) {
  const state = signals.reduce((sum, signal, index) => advance(sum, signal, 101 + index), initialState(100, costSoFar));
  return activityOf(state, createRedactor([SECRET], {}));
}

test.for<[string, Signal[], object]>([
  ["no conversation before the first turn", [{ session: "one", usage }], { session: undefined, usage: undefined }],
  [
    "a tool call",
    [working, { doing: "bash npm\n test" }],
    { state: "working", doing: "bash npm test", session: "one" },
  ],
  ["a secret longer than what is shown", [working, { doing: `curl ${SECRET}` }], { doing: "curl [redacted]" }],
  ["the end of a turn", [working, { doing: "bash ls" }, idle], { state: "idle", doing: undefined }],
  ["a dialog", [working, { phase: "dialog", question: "Allow rm" }], { state: "needs-you", detail: "Allow rm" }],
  ["an answered dialog", [working, { phase: "dialog", question: "Allow rm" }, working], { detail: undefined }],
  ["a limit that is being retried", [working, { error: "429 Slow down" }], { state: "rate-limited" }],
  ["a retry that succeeded", [working, { error: "Overloaded" }, { error: "" }], { state: "working" }],
  ["a limit that ended the turn", [working, { error: "Usage limit reached" }, idle], { state: "rate-limited" }],
  [
    "the turn after a limit",
    [working, { error: "rate_limit" }, idle, working],
    { state: "working", detail: undefined },
  ],
  ["no money left", [working, { error: "429 insufficient_quota" }, idle], { state: "needs-you" }],
  ["a bad key", [working, { error: "401 Invalid API key" }, idle], { state: "needs-you" }],
  ["another failure", [working, { error: "500 Oops" }, idle], { state: "idle", detail: "500 Oops" }],
  ["a failure in an earlier launch", [working, { ...idle, error: "429", at: 50 }], { state: "working" }],
  ["a probe that a hook overtook", [working, idle, working, { ...idle, at: 102 }], { state: "working" }],
  ["a failure read after its turn", [working, idle, { error: "429", at: 101.5 }], { state: "rate-limited" }],
  ["a reply read after a later failure", [working, { error: "429" }, { error: "", at: 101.5 }], { detail: "429" }],
  ["a cleared conversation", [working, { usage }, { session: "two" }], { session: "two", usage: undefined }],
])("the state after %s", ([, signals, expected]) => {
  expect(after(signals)).toMatchObject(expected);
});

test.for<[string, number | undefined, number[], number]>([
  ["a new conversation", undefined, [1, 3], 3],
  ["a resume whose meter starts from zero", 5, [0, 2], 7],
  ["a resume whose meter goes on", 5, [5, 7], 7],
])("the cost of %s", ([, costSoFar, readings, cost]) => {
  expect(after([working, { usage }, ...readings.map((meter) => ({ meter }))], costSoFar).usage?.cost).toBe(cost);
});

const RULE = "─".repeat(40);
const GEMINI_EMPTY = " >   Type your message or @path/to/file\n workspace   branch\n ~/dev   task";

test.for([
  ["claude", "an empty box", `❯ earlier\n${RULE}\n❯\u00a0\n${RULE}\n  accept edits on`, ""],
  ["claude", "a draft below an empty line", `${RULE}\n❯\u00a0\n  half\n${RULE}`, "half"],
  ["claude", "a dialog", `${RULE}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No`, undefined],
  ["codex", "an empty box", `› earlier\n${RULE}\n› Ask Codex to do anything\n${RULE}\n  m1 · ~/dev`, ""],
  ["codex", "a dialog", "› 1. Yes, proceed (y)\n  2. No (esc)\n  Press enter to confirm or esc to cancel", undefined],
  ["gemini", "an empty box", ` > earlier\n${GEMINI_EMPTY}`, ""],
  ["gemini", "a draft", " > half\n workspace   branch", "half"],
  ["gemini", "a draft below an empty line", " > \n   half\n workspace   branch", undefined],
  ["gemini", "a turn", ` ⠼ Thinking (esc to cancel, 1s)\n${GEMINI_EMPTY}`, undefined],
  ["gemini", "an earlier line above a dialog", " > You have mail.\n╭──╮\n│ ● 1. Yes │\n╰──╯", undefined],
  ["gemini", "a shell", "user@host:~$ ", undefined],
] as const)("the input box of %s, given %s", ([name, , screen, typed]) => {
  expect({ claude, codex, gemini }[name].inputBox?.(screen)).toBe(typed);
});

test("a transcript is followed across half-written, damaged and very long lines", () => {
  const file = sandbox().path("transcript.jsonl");
  const read = followRecords(file);
  expect([...read()]).toEqual([]);
  const long = { text: "é".repeat(1_500_000) };
  appendFileSync(file, `{"n":1}\n{"cut\nnull\n${JSON.stringify(long)}\n{"n"`);
  expect([...read()]).toEqual([{ n: 1 }, long]);
  appendFileSync(file, ":2}\n");
  expect([...read()]).toEqual([{ n: 2 }]);
});
