import { expect, test } from "vitest";
import { landedOn, verdictOf } from "../support/submit.ts";
import { crew, promptOf, script, work } from "../support/worker.ts";

const writes = (text: string) =>
  `echo ${text} > answer; git add -A; git commit -qm Answer; team report --summary "All tests pass"`;

test("a false claim is caught, goes back with its output, and lands after rework", async () => {
  const box = crew(["T1"], { gates: ['test ! -e answer || grep -x 42 answer || { echo "wrong answer"; exit 3; }'] });
  script(box, "T1", writes("41"), writes("42"));
  const { task } = await work(box, "T1");

  const failed = await box.team("review", "T1");
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining("FAIL gate") });
  expect((await box.team("merge", "T1")).code).toBe(1);
  expect((await box.json("show", "T1")).task.status).toBe("review");

  await box.ok("rework", "T1");
  expect(await promptOf(box, "T1", 2)).toContain("wrong answer");
  await box.ok("wait", "T1");
  expect(await verdictOf(box, "T1")).toBe("PASS");
  await box.ok("merge", "T1");

  expect(landedOn(box)).toEqual(["T1"]);
  expect(box.read("answer")).toBe("42\n");
  expect(box.git("status", "--porcelain")).toBe("");
  expect(box.git("show", "main:docs/team/tasks/T1.md")).toContain("status: done");
  expect(box.git("show", "main:docs/team/reviews/T1.md")).toMatch(/## PASS[\s\S]*## FAIL gate[\s\S]*wrong answer/);
  expect(box.git("branch", "--list", task.branch)).toBe("");
  expect((await box.ok("show", "T1")).stdout).toMatch(/All tests pass[\s\S]*PASS[\s\S]*1 file changed[\s\S]*FAIL gate/);
  expect((await box.ok("show", "T1", "--diff")).stdout).toMatch(/^diff --git a\/answer[\s\S]*\+42\n$/);
  await box.ok("audit");
});

test("a conflict goes back with its file names once the other side has landed", async () => {
  const box = crew(["T1", "T2"], { gates: ["true"] }, { shared: "start\n" });
  const edit = 'echo "$TEAM_TASK" > shared; git commit -qam Edit';
  script(box, "T1", edit);
  script(box, "T2", edit, "git merge main || true; printf 'T1\\nT2\\n' > shared; git commit -qam Merge");
  await work(box, "T1");
  await work(box, "T2");

  const first = await box.json("merge", "--all");
  expect(first).toMatchObject({
    code: 1,
    landed: [{ id: "T1" }],
    rejected: [{ reason: "conflict" }],
    sentBack: ["T2"],
  });
  expect(await promptOf(box, "T2", 2)).toMatch(/git merge main[\s\S]*shared/);
  await box.ok("wait", "T2");
  await box.ok("merge", "--all");
  expect(box.read("shared")).toBe("T1\nT2\n");
});
