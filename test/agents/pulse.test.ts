import { expect, test } from "vitest";
import { submit } from "../support/submit.ts";
import { codex, pi } from "./support/clis.ts";
import { crewOf } from "./support/crew.ts";

const CONFIG = { gates: ["true"], limits: { idle: "1s" } };
const FINISH = "echo hi > hi.txt && git add -A && git commit -qm Hi && team report --summary Done";

test("a run nudges an idle worker once, and then leaves it to a person", async () => {
  const { box, model, dispatch } = await crewOf(pi, CONFIG);
  await dispatch("Do nothing.");
  expect((await box.json("run")).needs).toMatchObject([{ kind: "idle", task: "T1", next: "team peek dev" }]);
  expect((await box.json("run")).needs).toMatchObject([{ kind: "idle" }]);
  expect(model.heard("stopped without a report")).toBe(1);
});

test("a run waits out a rate limit without using a round, and a nudge gets the report", async () => {
  const { box, model, dispatch } = await crewOf(pi, { ...CONFIG, limits: { idle: "1s", rework: 0 } });
  model.on("Say hi", { status: 400, message: "Your usage limit is used up" });
  model.on("A rate limit ended");
  model.on("stopped without a report", pi.shell(FINISH));
  await dispatch("Say hi.");
  const { stderr } = await box.ok("run");
  expect(stderr).toMatch(/try again after a rate limit.*was nudged.*T1 landed/s);
});

test("a worker that waits for an answer is not nudged, and ends the run with its question", async () => {
  const { box, model, dispatch } = await crewOf(pi, CONFIG);
  model.on("Pick a colour", pi.shell('team ask pm "Red or blue?"'));
  await dispatch("Pick a colour.");
  expect((await box.json("run")).needs).toMatchObject([{ kind: "question", task: "T1" }]);
  expect(model.heard("stopped without a report")).toBe(0);
});

test.for([pi, codex])("$name, as the reviewer, lifts a hold", async (cli) => {
  const { box, model } = await crewOf(cli, { gates: ["true"], reviewer: "dev" });
  await submit(box, "T1", { "one.txt": "1" }, { fields: { scope: ["docs/**"] } });
  model.on("Review T1", cli.shell('team approve T1 --reason "The brief calls for it"'));
  await box.ok("run");
  expect((await box.json("show", "T1")).review.approval).toMatchObject({ by: "dev" });
  expect((await box.json("status")).seats).toMatchObject([{ state: "free", pid: null }]);
});
