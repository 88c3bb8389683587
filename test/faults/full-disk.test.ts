import { expect, test } from "vitest";
import { canConfine } from "../support/read-only.ts";
import { project } from "../support/sandbox.ts";
import { smallDisk } from "../support/small-disk.ts";
import { submit } from "../support/submit.ts";
import { COMMIT, crew, script } from "../support/worker.ts";

const FULL = { ok: false, problems: [{ code: "disk-full" }] };
const PLENTY = 65_536;

/** Small in git's store, and a mebibyte in a checkout. */
const LARGE = "x".repeat(1 << 20);

test.runIf(canConfine)("files that a full disk cut short are finished by the same merge, or restore", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { large: LARGE, small: "words\n" });
  box.write({ "README.md": "Mine.\n" });
  const disk = await smallDisk(box, box.root);
  const changes = async () => (await disk.run("git", "status", "--porcelain")).stdout;
  for (const room of [0, 512]) {
    await disk.leave(room);
    expect(await disk.json("merge", "T1")).toMatchObject(FULL);
  }
  expect((await disk.run("git", "log", "-1")).stdout).toContain("Team-Task: T1");
  await disk.leave(PLENTY);
  expect(await disk.json("merge", "T1")).toMatchObject({ ok: true });
  expect(await changes()).toBe(" M README.md\n");

  await disk.json("revert", "T1");
  await disk.leave(512);
  expect(await disk.json("restore", "T1", "--to", ".")).toMatchObject(FULL);
  await disk.leave(PLENTY);
  expect(await disk.json("restore", "T1", "--to", ".")).toMatchObject({ ok: true });
  expect((await disk.run("cat", "large", "small")).stdout === `${LARGE}words\n`).toBe(true);
});

test.runIf(canConfine)("a gate that fills the disk gets no verdict, and a guest is added once", async () => {
  const box = project({ gates: ["head -c 2000000 /dev/zero > built || { rm built; false; }"] });
  await submit(box, "T1", { work: "" });
  const disk = await smallDisk(box, box.state());
  await disk.leave(1500);
  expect(await disk.json("review", "T1")).toMatchObject(FULL);
  await disk.leave(8);
  expect(await disk.json("hub", "add", "ada")).toMatchObject(FULL);

  await disk.leave(PLENTY);
  expect((await disk.json("review", "T1")).review.verdict).toBe("PASS");
  expect((await disk.json("hub", "add", "ada")).token).toBeTruthy();
});

test.runIf(canConfine)("a run ends by naming the full disk that keeps a report out of the ledger", async () => {
  const box = crew(["T1"], { gates: ["true"] });
  script(box, "T1", `${COMMIT}; cat /dev/zero > "${box.root}/.git/filler" || true`);
  const disk = await smallDisk(box, box.root);
  await disk.leave(512);
  expect((await disk.json("run")).needs).toMatchObject([{ task: "T1", message: expect.stringMatching(/no room/i) }]);
  await disk.leave(PLENTY);
  expect(await disk.json("run")).toMatchObject({ done: true });
});
