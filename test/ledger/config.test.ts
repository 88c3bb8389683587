import { expect, test } from "vitest";
import { configValue } from "../../src/core/project/config-edit.ts";
import { parseConfig } from "../../src/core/project/config-file.ts";
import { problemsOf } from "../../src/system/problems.ts";
import { project } from "../support/sandbox.ts";

const FILE = ".team/config.yaml";
const CLEAN = "format: 1\ngates: [npm test]\nagents: { a: {}, b: {} }\nland: push\n";

test.each([
  `\ufeff\r\n${CLEAN.replaceAll("\n", "\r\n")}`,
  `---\n${CLEAN}`,
  "Format: '1'\nGates: npm test\nagents: a, b\nLand: PUSH\nlimits:\n",
  "format: 1\ngates:\n- run: npm test\n  timeout: 1800\nagents:\n  a:\n  b: Pi\nland: push # to origin",
])("%j reads as the clean form does", (text) => {
  expect(parseConfig(text)).toEqual(parseConfig(CLEAN));
});

test.each([
  ["gate: npm test", 2, "Did you mean gates?"],
  ["limits:\n  worker: 2", 3, "Did you mean workers?"],
  ["limits:\n  workers: many", 3, "whole number"],
  ["gates:\n  - echo a: b", 3, "quotes"],
  ["gates:\n  - ! grep TODO x", 3, "quotes"],
  ["gates:\n\t- npm test", 3, "tabs"],
  ["gates: [{ run: a, timeout: soon }]", 2, "20m"],
  ["land: push\nLand: pr", 3, "set twice"],
  ["agents: [dev, pm]", 2, "cannot name a seat"],
  ["agents: [dev, Dev]", 2, "any letter case"],
  ["copy: [../secrets]", 2, "inside the repository"],
  ["reviewer: deb", 2, "Did you mean dev?"],
])("%j is refused at line %i", (text, line, words) => {
  let problems = [];
  try {
    parseConfig(`format: 1\n${text}\n`);
  } catch (error) {
    problems = problemsOf(error);
  }
  expect(problems.map((found) => `${found.line} ${found.message} ${found.fix}`)).toContainEqual(
    expect.stringMatching(new RegExp(`^${line} .*${words}`)),
  );
});

test("variables that differ in letter case are two", () => {
  const config = parseConfig("format: 1\npm: { env: { no_proxy: a, NO_PROXY: b } }");
  expect(configValue(config, "PM.env.NO_PROXY")).toBe("b");
});

test("what config get prints reads back the same", async () => {
  const box = project({ gates: [{ run: "a", timeout: "90s" }, "b"], setup: { run: "c", timeout: "1.5s" } });
  expect(parseConfig((await box.ok("config", "get")).stdout)).toEqual(parseConfig(box.read(FILE)));
  expect((await box.ok("config", "get", "gates.0.timeout")).stdout).toBe("90s\n");
  expect((await box.json("config", "get", "limits")).value.acceptance).toBe("30m");
  expect((await box.json("config", "get", "agents.dev.model")).value).toBe(null);
  expect((await box.json("config", "get", "limits.worker")).problems[0].fix).toContain("Did you mean workers?");
});

test.each([
  ["Limits:\n  Workers: 4 # cores", "limits.workers", "2", "Limits:\n  Workers: 2 # cores"],
  ["", "gates", "npm test -- --grep 'a: b' #1", `gates: "npm test -- --grep 'a: b' #1"`],
  ["", "models", "{ a: 4.10 }", 'models:\n  a: "4.10"'],
  ["agents:\n  dev: claude", "agents.dev.model", "opus", "agents:\n  dev:\n    harness: claude\n    model: opus"],
  ["agents: [a, b]", "agents.a.model", "m", "agents:\n  a: {model: m}\n  b: {}"],
  ["", "agents.new.harness", "codex", "agents:\n  dev: {}\n  new:\n    harness: codex"],
  ["setup: npm ci", "setup.timeout", "5m", "setup:\n  run: npm ci\n  timeout: 5m"],
  ["gates:\n  - a # unit\n  - b", "gates.1.retries", "1", "gates:\n  - a # unit\n  - run: b\n    retries: 1"],
  ["", "limits.models.gpt-4.1", "2", "limits:\n  models:\n    gpt-4.1: 2"],
  ["gates: a", "gates.1", "b", "gates: [a, b]"],
  ["gate: typo\nland: pr", "gate", undefined, "land: pr"],
])("in %j, config sets %s to %s and loses nothing", async (before, key, value, after) => {
  const box = project();
  const file = (lines) => `# Mine\nformat: 1\n${lines && `${lines}\n`}`;
  box.write({ [FILE]: file(before) });
  await box.ok("config", ...(value === undefined ? ["unset", key] : ["set", key, value]));
  expect(box.read(FILE)).toBe(file(after));
});

test("a setting that would break the config is not written", async () => {
  const box = project();
  for (const words of [
    ["set", "limits.workers", "0"],
    ["set", "gates.3", "a"],
    ["unset", "gaets"],
  ]) {
    expect((await box.team("config", ...words)).code).toBe(1);
  }
  expect(box.git("status", "--porcelain")).toBe("");
});

test("a bad value given to config set is not blamed on a line of the file", async () => {
  const box = project();
  const { problems } = await box.json("config", "set", "land", "sideways");
  expect(problems).toEqual([
    { code: "invalid-config", message: expect.stringContaining("local, push, pr"), fix: expect.any(String) },
  ]);
  expect(box.read(".team/config.yaml")).not.toContain("sideways");
});
