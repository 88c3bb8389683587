import { expect, test } from "vitest";
import { Forge } from "../support/forge.ts";
import { expectRealGhToKnow, NO_REAL_GH } from "../support/real-gh.ts";
import { project } from "../support/sandbox.ts";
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
