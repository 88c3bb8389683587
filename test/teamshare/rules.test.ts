import fc from "fast-check";
import { expect, test } from "vitest";
import { modelSettings } from "../../src/core/harness/model/settings.ts";
import { acceptanceScript, addAcceptance } from "../../src/core/ledger/acceptance.ts";
import { apiUrlOf, checkedOrigin, socketUrlOf } from "../../src/features/teamshare/addresses.ts";
import { isQuiet } from "../../src/features/teamshare/bridge/wake.ts";
import { mentions } from "../../src/features/teamshare/mentions/replies.ts";
import { newBrief, withRemoteText } from "../../src/features/teamshare/sync/brief.ts";
import { stepsBetween } from "../../src/features/teamshare/sync/status.ts";

// These take and give plain values, and reach no server.

test("no remote text gets out of its quote", () => {
  const ends = ["\n", "\r", "\r\n", "\n\n", "\u2028", "\u2029", "\x85", "\v", "\f", "\0", "\x1b[2K", "\x1b]"];
  const markers = ["<!-- teamshare:end -->", "<!-- teamshare:begin -->", "<!--", "<pre>", "---", "===", "$'", "$`"];
  const blocks = [
    "## Acceptance",
    "```sh",
    "```",
    "~~~",
    "touch x",
    "\t",
    "    ",
    "> ".repeat(25),
    "- ".repeat(25),
    "[a]: <",
  ];
  const text = fc
    .array(fc.constantFrom(...ends, ...markers, ...blocks), { maxLength: 40, size: "max" })
    .map((parts) => parts.join(""));
  const file = (remote: string) => `---\nid: T1\n---\n${addAcceptance(newBrief(remote), ["ours"])}`;
  const property = fc.property(text, text, (first, second) => {
    expect(acceptanceScript(newBrief(first))).toBe("");
    expect(acceptanceScript(addAcceptance(newBrief(first), ["ours"]))).toMatch(/^#.*\nours$/);
    expect(withRemoteText(file(first), second)).toBe(file(second));
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test("text written between the markers survives a pull, as does a brief whose markers are gone", () => {
  const file = `---\nid: T1\n---\n${newBrief("Old.").replace("<!-- teamshare:end", "Mine.\n<!-- teamshare:end")}`;
  expect(withRemoteText(file, "New.")).toContain("> New.\n\n<!-- teamshare:end -->\n\nMine.");
  expect(withRemoteText("---\nid: T1\n---\nMine.\n", "New.")).toMatch(/> New\..*Mine\./s);
});

test.each([
  ["open", "resolved", ["in_progress", "in_review", "resolved"]],
  ["in_review", "in_progress", ["in_progress"]],
  ["resolved", "in_progress", ["open", "in_progress"]],
  ["open", "open", []],
  ["on_ice", "open", []],
])("from %s to %s", (from, to, steps) => expect(stepsBetween(from, to)).toEqual(steps));

test.each([
  ["22:00", "07:00", [22, 23, 0, 6], [7, 12, 21]],
  ["9:00", "17:00", [9, 16], [8, 17, 0]],
  ["09:00", "09:00", [], [9, 10]],
])("quiet hours from %s to %s", (start, end, quiet, awake) => {
  const at = (hour: number) => isQuiet({ quietHours: { start, end } }, new Date(2026, 0, 1, hour));
  expect([...quiet, ...awake].filter(at)).toEqual(quiet);
});

test("a mention is the whole name, in any case", () => {
  const bodies = ["@c++ bot.", "(@C++-Bot)", "@c++bot hi", "me@c++bot", "@c++bot2", "@c++bot.old", "c++ bot"];
  expect(bodies.filter((body) => mentions(body, "C++ Bot"))).toEqual(bodies.slice(0, 3));
});

test("the socket follows the API's address, and another must have been agreed", () => {
  expect(socketUrlOf(apiUrlOf(undefined, {}), {}, undefined)).toBe("wss://api.teamshare.name.ng");
  const [api, other] = ["http://127.0.0.1:1", "ws://127.0.0.1:2"];
  expect(socketUrlOf(api, {}, undefined)).toBe("ws://127.0.0.1:1");
  expect(socketUrlOf(api, { TEAMSHARE_WS_URL: other }, undefined)).toBeUndefined();
  expect(socketUrlOf(api, {}, other)).toBe(other);
  expect(() => checkedOrigin("http://localhost.example", "It")).toThrow("not encrypted");
});

test("a remote setting may choose the model, but cannot send a key elsewhere", () => {
  const remote = { TEAM_REMOTE_MODEL: "gemini:flash", TEAM_KEY_OWNER: "a", LLM_API_KEY: "given" };
  const google = { key: "stored", origin: "https://generativelanguage.googleapis.com" };
  expect(modelSettings({ LLM_API_KEY: "given" }, undefined, {})).toMatchObject({
    model: "deepseek-flash",
    baseUrl: "https://api.deepseek.com",
  });
  expect(() => modelSettings(remote, undefined, { "model:b": google })).toThrow("no key belongs");
  expect(modelSettings(remote, undefined, { "model:a": google })).toMatchObject({ model: "flash", apiKey: "stored" });
  expect(modelSettings({ ...remote, LLM_MODEL: "gemini:pro" }, undefined, {})).toMatchObject({
    model: "flash",
    apiKey: "given",
  });
  expect(modelSettings(remote, "ollama:qwen3:8b", {})).toMatchObject({ model: "qwen3:8b", apiKey: "given" });
  expect(() => modelSettings({ ...remote, TEAM_REMOTE_MODEL: "https://elsewhere.example:x" }, undefined, {})).toThrow(
    "No address",
  );
});

test.each([
  [{ TEAM_MODEL_GATEWAY: "openrouter" }, "deepseek/deepseek-chat", { temperature: 0.2, max_tokens: 9 }],
  [
    { TEAM_MODEL_GATEWAY: "openrouter", TEAM_REMOTE_MODEL: "gemini:pro" },
    "google/pro",
    { temperature: 0.2, max_tokens: 9 },
  ],
  [{ LLM_MODEL: "openrouter:qwen/coder:free" }, "qwen/coder:free", { temperature: 0.2, max_tokens: 9 }],
  [{ LLM_MODEL: "openai:gpt-5" }, "gpt-5", { max_completion_tokens: 9 }],
  [{ LLM_MODEL: "anthropic:opus", LLM_TEMPERATURE: "1" }, "opus", { temperature: 1, max_tokens: 9 }],
])("each provider is asked in its own terms: %j", (env, model, tuning) => {
  const settings = modelSettings({ ...env, LLM_API_KEY: "given", LLM_MAX_TOKENS: "9" }, undefined, {});
  expect([settings.model, settings.tuning]).toEqual([model, tuning]);
});

test("a key that names its provider goes to no other, unless LLM_BASE_URL says so", () => {
  const env = { LLM_API_KEY: "sk-ant-dummy" };
  expect(() => modelSettings(env, undefined, {})).toThrow("LLM_API_KEY is for https://api.anthropic.com");
  const local = { ...env, LLM_BASE_URL: "http://127.0.0.1:1", TEAM_MODEL_GATEWAY: "openrouter" };
  expect(modelSettings(local, undefined, {})).toMatchObject({ baseUrl: local.LLM_BASE_URL, model: "deepseek-chat" });
});
