import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readProc } from "../../src/system/processes.ts";
import { pmMail } from "../support/mail.ts";
import { TEAM } from "../support/sandbox.ts";
import { counted, gateRuns, landedOn, pulseLogged, submit } from "../support/submit.ts";
import { COMMIT, crew, HOLD, promptOf, release, SCRIPTED, script } from "../support/worker.ts";

const GATES = { gates: [counted("test ! -e bad")] };

test("the pulse reviews, returns, resumes and starts what is queued, and wakes the PM once after standby", async () => {
  const box = crew(["T1", "T2"], { ...GATES, agents: { dev: SCRIPTED } });
  script(box, "T1", "kill -9 $$", `touch bad; ${COMMIT}`, `rm bad; ${COMMIT}`);
  await box.ok("standby", "on");
  await box.ok("dispatch", "T1");
  await box.ok("dispatch", "T2", "--queue");
  const { pulse } = await box.json("pulse", "up");
  expect((await box.json("pulse", "up")).pulse).toEqual({ ...pulse, started: false });
  await pulseLogged(box).toMatch(/T1 lost its worker.*T1 is FAIL.*T1 is PASS.*T2 is PASS/s);
  expect([landedOn(box), await pmMail(box)]).toEqual([[], []]);

  await box.ok("standby", "off");
  await pulseLogged(box).toContain("The PM was told");
  expect(await pmMail(box)).toEqual([expect.stringContaining("To merge: T1, T2")]);
  await box.ok("merge", "--all");
  await expect.poll(() => pmMail(box)).toEqual([]);
  await box.ok("down");
  await expect.poll(() => box.processes()).toEqual([]);
});

test("an ERROR is tried again only when the base moves, and a verdict when its brief changes", async () => {
  const box = crew([], GATES, { bad: "" });
  await submit(box, "T1", { "one.txt": "1" });
  await box.ok("pulse", "up");
  await pulseLogged(box).toContain("The PM was told");
  expect((await box.json("status")).needs).toMatchObject([{ kind: "error", task: "T1" }]);
  // The task, and the base alone.
  expect(gateRuns(box)).toBe(2);
  box.commit({ bad: null });
  await pulseLogged(box).toContain("T1 is PASS");
  await box.ok("set", "T1", "--accept", "test -e two.txt");
  await pulseLogged(box).toContain("T1 is FAIL acceptance");
  expect((await box.json("status")).needs).toMatchObject([
    { kind: "failed", next: expect.stringContaining("team rework T1") },
  ]);
});

test("the pulse waits out a missing base and a broken config, and stands back for a run", async () => {
  const box = crew(["T2"], GATES);
  await submit(box, "T1", { "one.txt": "1" });
  box.git("switch", "-qc", "elsewhere");
  await box.ok("pulse", "up");
  await pulseLogged(box).toContain("No checkout has main");
  expect((await box.json("run")).problems).toMatchObject([{ code: "base-not-checked-out" }]);
  box.write({ ".team/config.yaml": "gaets: [" });
  await pulseLogged(box).toContain("Waiting: ");
  box.git("checkout", ".team");
  box.git("switch", "-q", "main");
  await pulseLogged(box).toContain("T1 is PASS");

  expect((await box.json("run")).landed).toEqual(["T1", "T2"]);
  await submit(box, "T3", { "three.txt": "3" });
  await pulseLogged(box).toMatch(/has taken over.*T3 is PASS/s);
  // A whole word, since an evening's timestamp holds "T2" too.
  await pulseLogged(box).not.toMatch(/\bT2\b/);
  expect(await box.json("pulse", "down")).toMatchObject({ wasRunning: true, pulse: { running: false } });
});

test("up restores workers, the PM and the pulse, which outlives tmux and caps a PM that keeps dying", async () => {
  const pm = { harness: "command", command: "echo >> ~/pm-starts; test ! -e ~/pm-broken && exec sleep 600" };
  const box = crew(["T1", "T2"], { ...GATES, pm, limits: { restarts: 2 } });
  for (const id of ["T1", "T2"]) {
    script(box, id, `${HOLD}; ${COMMIT}`);
    await box.ok("dispatch", id);
    await promptOf(box, id);
  }
  await box.ok("stop", "ops");
  await box.ok("down");
  const up = await box.json("up", { as: "pm", env: { TEAM_TASK: "T9" } });
  expect(up).toMatchObject({ code: 0, pm: { started: true }, resumed: [{ task: { id: "T1" } }] });
  expect(readProc(up.pulse.pid, "environ")).not.toMatch(/TEAM_SEAT|TEAM_TASK/);
  await promptOf(box, "T1", 2);

  await expect.poll(() => box.exists(`${box.home}/pm-starts`)).toBe(true);
  box.write({ [`${box.home}/pm-broken`]: "" });
  const { command } = await box.json("attach", "--print");
  await box.spawn("tmux", ["-S", command[command.indexOf("-S") + 1], "kill-server"]).done;
  await promptOf(box, "T1", 3);
  release(box, "T1");
  await pulseLogged(box).toContain("T1 is PASS");
  await pulseLogged(box).toContain("The PM is dead after 2 restarts");
  const { pulse, needs } = await box.json("status");
  expect(pulse.pid).toBe(up.pulse.pid);
  expect(needs.map(({ kind }) => kind)).toEqual(["stopped", "pm-down"]);
  expect(box.read(`${box.home}/pm-starts`)).toHaveLength(3);
});

test("the pulse starts again when its program changes, and ends with its state folder", async () => {
  const box = crew([]);
  const copy = join(box.dir, "installed");
  for (const part of ["bin", "dist"]) cpSync(join(TEAM, "../..", part), join(copy, part), { recursive: true });
  const { stdout } = await box.spawn(process.execPath, [join(copy, "bin/team.mjs"), "pulse", "up", "--json"]).done;
  await pulseLogged(box).toContain("has started");
  box.write({ "dist/cli.cjs": `${box.read(join(copy, "dist/cli.cjs"))}\n` }, copy);
  await pulseLogged(box).toMatch(/program has changed.*has started/s);
  const { pulse } = await box.json("pulse", "status");
  expect(pulse.pid).not.toBe(JSON.parse(stdout).pulse.pid);
  await expect.poll(() => box.processes()).toMatchObject([{ pid: pulse.pid }]);
  renameSync(box.state(), join(box.dir, "gone"));
  await expect.poll(() => box.processes()).toEqual([]);
});

test("an install that lacks its templates says so, and works once they are back", async () => {
  const box = crew();
  const copy = join(box.dir, "installed");
  const install = (part: string) => cpSync(join(TEAM, "../..", part), join(copy, part), { recursive: true });
  const dispatch = () => box.spawn(process.execPath, [join(copy, "bin/team.mjs"), "dispatch", "T1"]).done;
  for (const part of ["bin", "dist"]) install(part);
  expect((await dispatch()).stderr).toMatch(/installed\/templates\/playbooks.*\n.*Install team again/);
  install("templates");
  expect((await dispatch()).code).toBe(0);
});

test.for([["run"], ["up"], ["pulse", "up"], ["pulse", "down"], ["standby", "on"]])(
  "a worker may not use %s",
  async (words) => {
    expect((await crew().json(...words, { as: "dev" })).problems).toMatchObject([{ code: "not-allowed" }]);
  },
);
