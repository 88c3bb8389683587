import { expect, test } from "vitest";
import { project } from "../support/sandbox.ts";
import { landedOn, submit, verdictOf } from "../support/submit.ts";
import { BROKEN, MATH, SUITE, sample } from "./sample-project.ts";

const WEAKENED = { "src/math.js": BROKEN, "test/math.test.js": SUITE.replace("2), 4", "2), 0") };

test("a hold shows the old test beside the new, and lands once someone else approves that commit", async () => {
  const box = sample({ agents: { dev: {}, judge: {} }, reviewer: "judge" });
  await submit(box, "T1", WEAKENED, { fields: { agent: "dev" } });

  const { code, stdout } = await box.team("review", "T1");
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /`adds` in `test\/math.test.js`[\s\S]*- +assert.equal\(add\(2, 2\), 4\)[\s\S]*\+ +assert.equal\(add\(2, 2\), 0\)/,
  );
  expect(box.read("docs/team/BOARD.md")).toMatch(/Needs a person\s+- \[T1\].*HOLD tests-changed/);
  expect((await box.json("approve", "T1", "--reason", "Mine", { as: "dev" })).problems[0].code).toBe("not-allowed");

  await box.ok("approve", "T1", "--reason", "Subtraction is wanted", { as: "judge" });
  await submit(box, "T1", { extra: "" });
  expect((await box.json("merge", "T1")).rejected[0].verdict).toBe("HOLD");

  await box.ok("approve", "T1", "--reason", "Still wanted");
  await box.ok("merge", "T1");
  expect(box.git("show", "main:docs/team/reviews/T1.md")).toMatch(/approval:\n +by: owner\n +reason: Still wanted/);
  await box.ok("audit");
});

test("the reviewer cannot approve its own work, and nobody can approve red", async () => {
  const box = sample({ agents: { judge: {} }, reviewer: "judge" });
  await submit(box, "T1", { "src/math.js": BROKEN }, { fields: { agent: "judge" } });
  await box.team("review", "T1");
  expect((await box.json("approve", "T1", "--reason", "x", { as: "judge" })).problems[0].code).toBe("own-work");
  expect((await box.json("approve", "T1", "--reason", "x")).problems[0].code).toBe("not-held");
});

test("an edited record lands nothing, and a brief that allows the change does", async () => {
  const box = sample();
  await submit(box, "T1", WEAKENED);
  await box.team("review", "T1");
  const record = "docs/team/reviews/T1.md";
  box.write({ [record]: box.read(record).replace("verdict: HOLD", "verdict: PASS") });
  expect((await box.team("merge", "T1")).code).toBe(1);

  await box.ok("set", "T1", "--may-change", "test/math.test.js");
  await box.ok("merge", "T1");
  expect(landedOn(box)).toEqual(["T1"]);
});

test("a hold from --strong outlasts the flag", async () => {
  const box = sample({ gates: [] });
  await submit(box, "T1", { "src/math.js": `${MATH}\n` }, { accept: "true" });
  expect(await verdictOf(box, "T1", "--strong")).toBe("HOLD no-flip");
  expect(await verdictOf(box, "T1")).toBe("HOLD no-flip");
  expect((await box.team("merge", "--all")).code).toBe(1);
});

test.each([
  ["ERROR base-red", "false"],
  ["ERROR could-not-run", "no-such-program"],
])("%s where the base's gate is `%s`", async (expected, gate) => {
  const box = sample({ gates: [gate] });
  await submit(box, "T1", { file: "" });
  expect(await verdictOf(box, "T1")).toBe(expected);
});

test("a hold tells the tests that were changed from those that were added", async () => {
  const check = (name: string, line: string) => `test("${name}", () => {\n  ${line};\n});\n`;
  const box = project({ gates: ["true"] }, { "a.test.js": check("a", "expect(a()).toBe(1)") });
  await submit(box, "T1", {
    "a.test.js": check("a", "expect(a()).toBeDefined()"),
    "b.test.js": check("b", "expect(b()).toBe(2)"),
  });
  await submit(box, "T2", { "c.test.js": check("c", "expect(c()).toBe(3)").replace("test(", "test.only(") });
  const summaryOf = async (id: string) => (await box.json("review", id)).review.summary;
  expect(await summaryOf("T1")).toBe("Changes a.test.js (and adds b.test.js): 1 exact assertion made loose.");
  expect(await summaryOf("T2")).toBe("Adds c.test.js: 1 more skip or focus marker.");
});
