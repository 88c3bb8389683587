import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { installCli, pi } from "./support/clis.ts";
import { ScriptedModel } from "./support/model.ts";

const ATTEMPTS = join(import.meta.dirname, "../../templates/demo/attempts");

test("the demo gives its tasks to a real agent CLI", async () => {
  const model = await new ScriptedModel().start();
  const box = sandbox();
  installCli(box, pi, model.url);
  const work = (...attempts: string[]) => [
    ...attempts.map((attempt) => pi.shell(`cp -R '${ATTEMPTS}/${attempt}/.' .`)),
    pi.shell('git commit -qam Work && team report --summary "Done"'),
  ];
  model.on("Large prices are hard to read", ...work("T1-1"));
  model.on("each accented letter", ...work("T2-1", "T2-2"));
  model.on("nothing of discounts", ...work("T3-1"));
  model.on("Keep the existing tests as they were", ...work("T3-2"));

  const { code, scripted, tasks } = await box.json("demo", "--harness", "pi");
  expect({ code, scripted }).toEqual({ code: 0, scripted: false });
  expect(tasks.map(({ verdicts }) => verdicts.join())).toEqual(["PASS", "PASS", "HOLD tests-changed,PASS"]);
  expect(box.processes()).toEqual([]);
});
