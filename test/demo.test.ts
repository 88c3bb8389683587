import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "./support/sandbox.ts";

test("the demo catches a false claim and a weakened test, lands honest work, and leaves no process", async () => {
  const box = sandbox();
  // Nothing of the user's own git set-up may get in its way.
  box.write({ ".gitconfig": "[commit]\ngpgSign = true\n[user]\nuseConfigOnly = true\n" }, box.home);
  const { stdout } = await box.ok("demo", { cwd: box.home, env: { TMPDIR: box.dir }, as: "someone" });
  expect(stdout).toMatch(/workers are scripts.*\$ team run.*\$ team board\ndone \(3\)/s);
  expect(stdout).toMatch(/T1 +PASS\n +T2 +FAIL gate → PASS\n +T3 +HOLD tests-changed → PASS\n/);
  expect(box.processes()).toEqual([]);
  expect(box.exists(box.env.TEAM_HOME as string)).toBe(false);

  const root = /The ledger is in (.+)\/docs\/team/.exec(stdout)?.[1] ?? "";
  expect(box.read(join(root, "docs/team/BOARD.md"))).toContain("Finished (3)");
  expect(box.git("-C", root, "log", "-p", "main", "--", "test")).not.toContain("assert.ok");
  expect(box.git("-C", root, "status", "--porcelain")).toBe("");
});

test("a demo that is interrupted leaves no process", async () => {
  const box = sandbox();
  const { child, seen, done } = box.start(["demo"], { env: { TMPDIR: box.dir } });
  await expect.poll(() => seen.stdout).toMatch(/team run\n.*T1/s);
  child.kill("SIGINT");
  expect((await done).code).toBe(130);
  await expect.poll(() => box.processes()).toEqual([]);
});

test("a demo with an agent CLI that is not installed says how to get it, and makes nothing", async () => {
  const box = sandbox();
  const { code, stderr } = await box.team("demo", "--harness", "claude", { env: { TMPDIR: box.bin } });
  expect({ code, made: readdirSync(box.bin) }).toEqual({ code: 1, made: [] });
  expect(stderr).toContain("npm install -g @anthropic-ai/claude-code");
});
