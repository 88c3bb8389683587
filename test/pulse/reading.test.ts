import { expect, test } from "vitest";
import { brief, type Sandbox } from "../support/sandbox.ts";
import { landedOn, submit } from "../support/submit.ts";
import { COMMIT, crew, promptOf, SCRIPTED, script, work } from "../support/worker.ts";

const READER = { harness: "command", command: 'cp "$TEAM_PROMPT_FILE" ~/read; bash ~/opinion' };
const CONFIG = { gates: ["test ! -e bad"], agents: { dev: SCRIPTED, verify: READER } };
const APPROVE = 'team approve "$TEAM_TASK" --reason "As the brief says"';

function opine(box: Sandbox, command: string) {
  box.write({ [`${box.home}/opinion`]: command });
}

test("review --by can send green work back, and is not asked about red", async () => {
  const box = crew(["T1"], CONFIG);
  script(box, "T1", COMMIT, `touch bad; ${COMMIT}`);
  await work(box, "T1");
  expect((await box.json("review", "T1", "--by", "dev")).problems).toMatchObject([{ code: "own-work" }]);
  opine(box, "true");
  expect(await box.json("review", "T1", "--by", "verify")).toMatchObject({
    code: 1,
    reading: { outcome: "undecided" },
  });
  expect(box.read(`${box.home}/read`)).toContain("+++ b/T1.txt");
  opine(box, APPROVE);
  expect(await box.json("review", "T1", "--by", "verify")).toMatchObject({ code: 0, reading: { outcome: "accepted" } });
  opine(box, 'team rework T1 "The name is wrong"');
  expect(await box.json("review", "T1", "--by", "verify")).toMatchObject({
    code: 1,
    reading: { outcome: "sent-back" },
  });
  expect(await promptOf(box, "T1", 2)).toMatch(/From verify:\s+> The name is wrong/);

  await box.ok("wait", "T1");
  opine(box, APPROVE);
  expect(await box.json("review", "T1", "--by", "verify")).toMatchObject({
    code: 1,
    review: { verdict: "FAIL" },
    reading: null,
  });
});

test("a seat that is not the reviewer lifts no hold", async () => {
  const box = crew([], CONFIG);
  await submit(box, "T1", { "one.txt": "1" }, { fields: { scope: ["docs/**"] } });
  opine(box, APPROVE);
  const { review, reading } = await box.json("review", "T1", "--by", "verify");
  expect([reading.outcome, review.verdict, review.approval]).toEqual(["accepted", "HOLD", undefined]);
});

test("a run gives each hold to the reviewer once, and what it leaves undecided to a person", async () => {
  const held = ["T1", "T2"].map((id) => [`docs/team/tasks/${id}.md`, brief({ id, title: id, scope: [`${id}/**`] })]);
  const box = crew([], { ...CONFIG, reviewer: "verify" }, Object.fromEntries(held));
  opine(box, `echo "$TEAM_TASK" >> ~/asked; [ "$TEAM_TASK" = T2 ] || ${APPROVE}`);
  expect((await box.json("run")).needs).toMatchObject([{ kind: "hold", task: "T2" }]);
  expect(landedOn(box)).toEqual(["T1"]);
  expect((await box.json("show", "T1")).review.approval).toMatchObject({ by: "verify", reason: "As the brief says" });
  expect((await box.team("run")).code).toBe(1);
  expect(box.read(`${box.home}/asked`)).toBe("T1\nT2\n");
});
