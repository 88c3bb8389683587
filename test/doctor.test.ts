import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { project, sandbox } from "./support/sandbox.ts";

const SCRIPTED = { agents: { bot: { harness: "command", command: ["true"] } } };

const faults = (checks: { status: string; check: string; code?: string }[]) =>
  checks.filter(({ status }) => status !== "ok").map(({ status, check, code }) => `${status} ${check} ${code}`);

test("passes a sound project, where only the PM's agent CLI is missing", async () => {
  const box = project({ ...SCRIPTED, gates: ["CI=1 npm test"] });
  const { code, checks, problems } = await box.json("doctor");
  expect({ code, problems }).toEqual({ code: 0, problems: [] });
  expect(faults(checks)).toEqual(["warn agents not-installed"]);
  const names = checks.map(({ check }) => check);
  expect(names).toEqual(expect.arrayContaining(["git", "tmux", "bash", "base", "gates", "ledger", "capacity"]));
  expect((await box.ok("version")).stdout).toBe(`${manifest.version}\n`);
});

test("names every fault at once", async () => {
  const box = project(
    {
      land: "push",
      setup: { run: "npm install --no-package-lock", inputs: ["package.json"] },
      gates: ["no-such-tool test", "if true", "sh check.sh"],
      agents: { old: "pi", broken: "claude", absent: "codex", bot: "command" },
    },
    { "package.json": '{ "scripts": { "prepare": "tsc" } }', ".gitignore": "reviews/\n" },
  );
  box.write({ "check.sh": "", "docs/team/tasks/T1.md": "---\nid: T1\ntitle: [\n---\n" });
  box.write({ pi: "#!/bin/sh\necho 0.74.2", claude: "#!/bin/sh\nexit 1", tmux: "#!/bin/sh\necho tmux 2.6" }, box.bin);
  const { code, checks } = await box.json("doctor");
  expect(code).toBe(1);
  expect(faults(checks)).toEqual([
    "fail tmux too-old",
    "fail base no-remote",
    "warn agents too-old",
    "fail agents harness-broken",
    "fail agents not-installed",
    "fail agents no-command",
    "warn gates setup-builds",
    "warn gates uncommitted",
    "fail gates not-installed",
    "fail gates invalid-gate",
    "fail ledger invalid-yaml",
    "warn ledger ledger-ignored",
  ]);
});

test("outside a project it still checks the machine, and says how to install tmux", async () => {
  const box = sandbox();
  for (const name of ["git", "bash"]) symlinkSync(join(process.env.TEST_TOOLS as string, name), join(box.bin, name));
  const { code, stdout } = await box.team("doctor", { env: { PATH: box.bin } });
  expect(code).toBe(1);
  expect(stdout).toMatch(/✓ git.*tmux is not on PATH.*install (-y )?tmux.*team init/s);
});
