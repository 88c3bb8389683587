import { expect, test } from "vitest";
import { brief, project } from "../support/sandbox.ts";
import { counted, gateRuns, landedOn, submit } from "../support/submit.ts";

const RECORD = "docs/team/reviews/T1.md";

test("a plain clone proves what landed, replays it, and names a typed `done` or a doctored record", async () => {
  const box = project(
    { setup: "touch ready", gates: [counted("test -e ready -a ! -e ~/broken")] },
    { "docs/guide.md": "" },
  );
  await submit(box, "T1", { a: "" }, { accept: "cat <<EOF | grep x\nx\nEOF\ntest -e a" });
  await submit(box, "T2", { b: "" });
  await box.ok("task", "T3", "--title", "Think");
  await box.ok("close", "T3", "--reason", "Needs no code");
  await box.ok("merge", "--all");
  box.commit({ a: null });
  box.git("clone", "-q", ".", "../clone");
  box.root = box.path("../clone");
  box.git("checkout", "-q", "--detach");
  box.git("branch", "-D", "main");
  box.env.TEAM_HOME = box.path("../other-state");

  expect(await box.json("audit")).toMatchObject({
    code: 0,
    proved: [{ id: "T1" }, { id: "T2" }],
    closed: [{ id: "T3" }],
  });
  await box.ok("audit", "--replay", "T1");
  box.write({ [`${box.home}/broken`]: "" });
  expect([(await box.team("audit", "--replay", "T1")).code, gateRuns(box)]).toEqual([1, 3]);

  const record = box.read(RECORD);
  const forgeries: [object, string | RegExp][] = [
    [{ [RECORD]: record.replace(/tree: \w+/, `tree: ${box.git("rev-parse", "HEAD^{tree}")}`) }, /T1 .* tree/],
    [{ [RECORD]: record.replace("run: test -e a", "run: npm test") }, /T1 .* hash/],
    [{ [RECORD]: record.replace("verdict: PASS", "verdict: FAIL") }, /T1 .* FAIL/],
    [{ [RECORD]: record.replace("| passed |", "| passed twice |") }, /T1 .* edited/],
    [{ [RECORD]: null }, /T1 .* no review record/],
    [
      {
        [RECORD]: record.replaceAll("\n", "\r\n"),
        "docs/team/tasks/T9.md": brief({ id: "T9", title: "x", status: "done" }),
      },
      /T9 .* no commit/,
    ],
  ];
  for (const [files, complaint] of forgeries) {
    box.write(files);
    expect(await box.json("audit")).toMatchObject({
      code: 1,
      problems: [{ message: expect.stringMatching(complaint) }],
    });
  }
});

test("a landing that was rebased is unproved, until the commands that the audit gives have run", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { a: "" });
  box.branch("upstream", { b: "" });
  await box.ok("merge", "T1");
  box.git("rebase", "-q", "upstream");
  const { problems } = await box.json("audit");
  for (const [command] of problems[0].fix.matchAll(/(?<=team )[^&]+/g)) await box.ok(...command.trim().split(" "));
  expect(await box.json("audit")).toMatchObject({ code: 0, proved: [{ id: "T1" }] });
});

test("revert goes through the gates, reopens the task and names its dependants; the task can land again", async () => {
  const box = project({ gates: ["test ! -e b -o -e a"] });
  await submit(box, "T1", { a: "" });
  await submit(box, "T2", { b: "" }, { fields: { deps: ["T1"] } });
  await box.ok("merge", "--all");
  expect((await box.json("revert", "T1")).problems[0].code).toBe("gate");

  await box.ok("revert", "T2");
  expect(await box.json("revert", "T1")).toMatchObject({ task: { status: "todo" }, dependants: [{ id: "T2" }] });
  expect([box.exists("a"), box.git("status", "--porcelain")]).toEqual([false, ""]);
  expect((await box.json("revert", "T1")).problems[0].code).toBe("not-landed");

  box.write({ "docs/team/tasks/T2.md": brief({ id: "T2", title: "x", status: "done" }) });
  await submit(box, "T1", { a: "" });
  await box.ok("merge", "T1");
  expect(landedOn(box)).toEqual(["T1", "T2", "T1"]);
  expect(await box.json("audit")).toMatchObject({ proved: [{ id: "T1" }], problems: [{ task: "T2" }] });
});
