import { expect, test } from "vitest";
import { Forge } from "../support/forge.ts";
import { expectRealGhToKnow, NO_REAL_GH } from "../support/real-gh.ts";
import { brief, project } from "../support/sandbox.ts";
import { counted, gateRuns, landedOn, submit } from "../support/submit.ts";

async function submitted(land?: string) {
  const box = project({ land, gates: [counted("test ! -e a -o ! -e clash")] });
  const forge = new Forge(box);
  await submit(box, "T1", { a: "" });
  const status = async () => (await box.json("show", "T1")).task.status;
  return { box, forge, status };
}

test("by default nothing is pushed", async () => {
  const { box, forge } = await submitted();
  const before = forge.tip();
  await box.ok("merge", "T1");
  expect(forge.tip()).toBe(before);
});

test("land: push verifies against the remote's tip, past local ledger commits", async () => {
  const { box, forge } = await submitted("push");
  await box.ok("commit");
  forge.push({ clash: "" });
  expect((await box.json("merge", "T1")).rejected[0].reason).toBe("gate");
  forge.push({ clash: null, theirs: "" });
  await box.ok("merge", "T1");
  expect([forge.tip(), box.exists("theirs"), box.git("status", "--porcelain")]).toEqual([
    box.git("rev-parse", "main"),
    true,
    "",
  ]);
  await box.ok("audit");
});

test("a rejected push leaves nothing done, and code that has diverged is left to the owner", async () => {
  const { box, forge, status } = await submitted("push");
  const before = box.git("rev-parse", "main");
  box.write({ [`${forge.remote}/hooks/pre-receive`]: "#!/bin/sh\necho 'main is protected'; exit 1\n" });
  expect(await box.team("merge", "T1")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("main is protected"),
  });
  expect([await status(), box.git("rev-parse", "main")]).toEqual(["review", before]);

  box.write({ [`${forge.remote}/hooks/pre-receive`]: null });
  forge.push({ theirs: "" });
  box.commit({ ours: "" });
  expect((await box.json("merge", "T1")).problems[0].code).toBe("diverged");
});

test("land: pr opens one pull request with the evidence, and the task is done once the forge has merged it", async () => {
  const { box, forge, status } = await submitted("pr");
  await box.ok("merge", "T1");
  await box.ok("merge", "T1");
  expect(forge.requests()).toMatchObject([
    { title: "Do T1", baseRefName: "main", body: expect.stringContaining("## PASS") },
  ]);
  expect([await status(), landedOn(box)]).toEqual(["review", []]);

  const merged = forge.merge();
  await box.ok("merge", "T1");
  expect([await status(), gateRuns(box), box.git("rev-parse", "main")]).toEqual(["done", 1, merged]);
  expect(box.read("docs/team/reviews/T1.md")).toContain(`landed: ${merged}`);
  expect((await box.json("audit")).proved).toMatchObject([{ id: "T1", commit: merged }]);
});

test.each([
  ["harmless", "done"],
  ["clash", "blocked"],
])("when the forge merges it after a commit that adds %s, the gates run again and it is %s", async (file, expected) => {
  const { box, forge, status } = await submitted("pr");
  await box.ok("merge", "T1");
  forge.push({ [file]: "" });
  forge.merge();
  await box.team("merge", "T1");
  expect([await status(), gateRuns(box)]).toEqual([expected, 2]);
});

test.skipIf(NO_REAL_GH)("a new commit updates the pull request, by flags and fields that the real gh has", async () => {
  const { box, forge } = await submitted("pr");
  await box.ok("merge", "T1");
  const commit = await submit(box, "T1", { b: "" });
  await box.ok("merge", "T1");
  expect(forge.requests()).toMatchObject([{ headRefOid: commit, body: expect.stringContaining(commit.slice(0, 12)) }]);
  forge.update({ state: "CLOSED" });
  expect((await box.json("merge", "T1")).problems[0].code).toBe("pull-request-closed");
  expectRealGhToKnow(box, forge.calls());
});

test("a brief that was changed on the remote is pulled first, so that it is neither ignored nor overwritten", async () => {
  const { box, forge } = await submitted("push");
  await box.ok("commit");
  box.git("push", "-q", "origin", "main");
  const file = "docs/team/tasks/T1.md";
  forge.push({ [file]: `${box.read(file)}\n## Acceptance\n\n~~~sh\ntest -e b\n~~~\n` });
  const [{ code, fix }] = (await box.json("merge", "T1")).problems;
  expect(code).toBe("behind-remote");
  await box.spawn("sh", ["-c", fix.split(": ")[1]]).done;
  expect((await box.json("merge", "T1")).rejected[0].reason).toBe("acceptance");
});

test("after a conflict with the remote, the local base has what the worker must merge, unless that is red", async () => {
  const { box, forge } = await submitted("push");
  await submit(box, "T1", { a: "ours" });
  const before = box.git("rev-parse", "main");
  forge.push({ a: "theirs", clash: "" });
  expect((await box.team("merge", "T1")).stderr).toContain("git pull");
  expect(box.git("rev-parse", "main")).toBe(before);
  const tip = forge.push({ clash: null });
  expect([(await box.json("merge", "T1")).rejected[0].reason, box.git("rev-parse", "main")]).toEqual(["conflict", tip]);
});

test("a pull request that was merged red is done after a repair, and proves nothing after a revert", async () => {
  const { box, forge, status } = await submitted("pr");
  await box.ok("merge", "T1");
  forge.push({ clash: "" });
  forge.merge();
  forge.push({ a: null });
  expect((await box.json("merge", "T1")).problems[0].code).toBe("pull-request-reverted");
  const repair = forge.push({ a: "", clash: null });
  await box.ok("merge", "T1");
  expect([await status(), (await box.json("audit")).proved[0].commit]).toEqual(["done", repair]);
});

test("a ledger commit that a squashed pull request took along does not clash with a later one", async () => {
  const box = project({ land: "pr", gates: ["true"] });
  const forge = new Forge(box);
  box.commit({ "docs/team/tasks/T1.md": brief({ id: "T1", title: "Do T1" }) });
  await submit(box, "T1", { a: "" });
  await box.ok("merge", "T1");
  await box.ok("commit");
  forge.merge();
  expect((await box.json("merge", "T1")).landed).toMatchObject([{ id: "T1" }]);
});

test("a branch that was rewritten under its pull request is refused with the way on", async () => {
  const { box } = await submitted("pr");
  await box.ok("merge", "T1");
  box.git("branch", "-f", "task/T1", "main");
  await submit(box, "T1", { b: "" });
  expect((await box.json("merge", "T1")).problems[0].fix).toContain("team rework T1 'Run git merge origin/task/T1'");
});
