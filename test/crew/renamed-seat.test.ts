import { expect, test } from "vitest";
import { crew, SCRIPTED, work } from "../support/worker.ts";

const seats = (name: string) => ({ gates: ["true"], agents: { [name]: SCRIPTED } });

test("after a seat is renamed its work still lands, and what was queued for it holds up nothing", async () => {
  const box = crew(["T1", "T2", "T3"], seats("dev"));
  await work(box, "T1");
  await box.ok("dispatch", "dev", "T2", "--queue");
  box.configure(seats("eng"));
  const { stderr, stdout } = await box.team("run");
  expect(stdout).toMatch(/Landed \d tasks.*T1.*T3/);
  expect(stderr).toContain("There is no seat dev.");
});

test("resume says what to do about a task that no seat here has begun", async () => {
  const box = crew();
  box.write({ "docs/team/tasks/T1.md": "---\nid: T1\ntitle: Do T1\nstatus: wip\nagent: gone\n---\n" });
  expect((await box.json("resume", "T1")).problems[0].fix).toMatch(/team dispatch SEAT T1$/);
});
