import { expect, test } from "vitest";
import { brief, project, type Sandbox, sandbox } from "../support/sandbox.ts";
import { submit } from "../support/submit.ts";

const TASKS = "docs/team/tasks";

function clones(files = {}) {
  const theirs = project({ gates: ["true"] }, files);
  const ours = sandbox();
  ours.git("pull", "-q", theirs.root, "main");
  return { ours, theirs, pull: () => ours.git("pull", "-q", "--no-rebase", "--no-edit", theirs.root, "main") };
}

async function outline(box: Sandbox) {
  const { tasks, problems } = await box.json("board");
  expect(problems).toEqual([]);
  return tasks.map(({ id, title, deps }: Record<string, string[]>) => `${id} ${title} ${deps}`.trim());
}

test("two clones that landed tasks under the same ids are joined, with both proved", async () => {
  const { ours, theirs, pull } = clones();
  for (const [box, side] of [
    [ours, "ours"],
    [theirs, "theirs"],
  ] as const) {
    box.write({ [`${TASKS}/T2-${side}.md`]: brief({ id: "T2", title: `After ${side}`, deps: ["T1"] }) });
    await submit(box, "T1", { [side]: "" }, { fields: { title: side } });
    await box.ok("decide", `Use ${side}`, "--why", "It is here");
    await box.ok("merge", "T1");
  }
  expect(pull).toThrow();
  const mended = await ours.json("reconcile");
  expect(mended).toMatchObject({ conflicts: [], decisions: [["D1", "D2"]] });
  ours.git("commit", "-q", "--no-edit");

  expect(ours.git("status", "--porcelain")).toBe("");
  expect(await outline(ours)).toEqual(["T1 theirs", "T2 After theirs T1", "T3 After ours T4", "T4 ours"]);
  expect(ours.read("docs/team/DECISIONS.md")).toMatch(/D1 · Use theirs.*D2 · Use ours/s);
  expect(ours.read("docs/team/reports/T4.md")).toMatch(/^# T4 · ours/);
  expect((await ours.json("audit")).code).toBe(0);
  await ours.ok("revert", "T1");
  expect([ours.exists("ours"), ours.exists("theirs")]).toEqual([true, false]);
});

test("a rebase is turned into a merge, and one that was finished by hand leaves them their records", async () => {
  const { ours, theirs } = clones();
  for (const [box, side] of [
    [ours, "ours"],
    [theirs, "theirs"],
  ] as const) {
    await box.ok("task", "--title", side);
    await box.ok("note", "T1", `From ${side}`);
    await box.ok("commit");
  }
  expect(() => ours.git("pull", "-q", "--rebase", theirs.root, "main")).toThrow();
  expect((await ours.json("reconcile")).problems).toMatchObject([
    { code: "rebasing", fix: expect.stringContaining(theirs.git("rev-parse", "--short=12", "main")) },
  ]);
  const thread = "docs/team/threads/T1.md";
  ours.write({ [thread]: ours.read(thread).replace(/^([<=>])\1{6}.*\n/gm, "") });
  ours.git("add", "-A");
  ours.git("-c", "core.editor=true", "rebase", "--continue");
  await ours.ok("reconcile");
  expect(await outline(ours)).toEqual(["T1 theirs", "T2 ours"]);
  expect(ours.read(thread)).toBe(theirs.read(thread));
  expect(ours.read("docs/team/threads/T2.md")).toContain("From ours");
});

test("nothing acts on a task while a copy of its brief holds the same id, and the copy takes nothing away", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { work: "" });
  await box.ok("task", "--title", "Next", "--deps", "T1");
  box.write({ [`${TASKS}/copy.md`]: box.read(`${TASKS}/T1.md`).replace("Do T1", "A copy") });
  const commands = ["review T1", "approve T1 --reason x", "rework T1 x", "report T1", "merge T1", "revert T1"];
  for (const refused of await Promise.all(commands.map((line) => box.json(...line.split(" "))))) {
    expect(refused.problems).toMatchObject([{ code: "duplicate-id" }]);
  }
  await box.ok("reconcile");
  await box.ok("merge", "T1");
  expect(await outline(box)).toEqual(["T1 Do T1", "T2 Next T1", "T3 A copy"]);
  expect((await box.json("show", "T3")).task).toMatchObject({ status: "todo", branch: null });
});

test("after a merge that git let through, a task in review keeps its approval under the new id", async () => {
  const { ours, theirs, pull } = clones();
  theirs.commit({ [`${TASKS}/T1-theirs.md`]: brief({ id: "T1", title: "theirs" }) });
  await submit(ours, "T1", { ours: "" }, { fields: { scope: ["elsewhere"] } });
  await ours.team("review", "T1");
  await ours.ok("approve", "T1", "--reason", "Wanted");
  await ours.ok("commit");
  pull();
  await ours.ok("reconcile");
  await ours.ok("merge", "T2");
  expect(await outline(ours)).toEqual(["T1 theirs", "T2 Do T1"]);
  expect([ours.exists("ours"), ours.exists("docs/team/reports/T1.md")]).toEqual([true, false]);
});
