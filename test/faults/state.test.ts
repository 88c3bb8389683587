import { readdirSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { canConfine, confined } from "../support/read-only.ts";
import { COMMIT, crew, HOLD, promptOf, release, script } from "../support/worker.ts";

test("a worker's report survives a move of the repository, and its task lands with all state damaged", async () => {
  const box = crew(["T1"], { gates: ["true"] });
  script(box, "T1", `${HOLD}; ${COMMIT}`);
  await box.ok("dispatch", "T1");
  await promptOf(box, "T1");
  renameSync(box.root, `${box.dir}/moved`);
  box.root = `${box.dir}/moved`;
  await box.ok("board");
  release(box, "T1");
  await box.ok("wait", "T1", "--timeout", "60");
  await box.ok("review", "T1");

  const records = readdirSync(box.state(), { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".json"),
  );
  for (const junk of ['{"cut', "{}"]) {
    box.write(Object.fromEntries(records.map((file) => [file, junk])), box.state());
    await box.ok("status");
  }
  await box.ok("merge", "T1");
});

test.runIf(canConfine)("down ends the workers although it can record nothing", async () => {
  const box = crew();
  script(box, "T1", HOLD);
  await box.ok("dispatch", "T1");
  await promptOf(box, "T1");
  expect(await confined(box, ["down"])).toMatchObject({ code: 0, stderr: "" });
  await expect.poll(() => box.processes()).toEqual([]);
});
