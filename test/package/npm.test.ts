import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectWorking, freshClone, run, useNpm } from "./source.ts";

test("a fresh clone runs the demo with one command, and its tarball works once the clone is gone", async () => {
  const box = freshClone();
  expect(await run(box, ["npm", "run", "demo"])).toContain("BOARD.md");
  const installedAt = () => statSync(box.path("node_modules/.package-lock.json")).mtimeMs;
  const first = installedAt();
  await run(box, ["npm", "pack", "--pack-destination", box.home]);
  expect(installedAt()).toBe(first);

  const { name, version } = JSON.parse(box.read("package.json"));
  rmSync(box.root, { recursive: true });
  await run(box, ["npm", "install", "--global", `./${name}-${version}.tgz`], { cwd: box.home });
  await expectWorking(box, join(box.dir, "global/bin/team"));
  const licences = box.read(join(box.dir, "global/lib/node_modules", name, "dist/THIRD-PARTY-LICENSES.txt"));
  expect(licences).toMatch(/^commander [\d.]+ \(MIT\)\n\n[\s\S]{0,200}Copyright/m);
});

test.each(["10.9.11", "11.21.3"])("a global install from a git URL works with npm %s", async (version) => {
  const box = freshClone();
  await useNpm(box, version);
  await run(box, ["npm", "install", "--global", `git+file://${box.root}`], { cwd: box.home });
  rmSync(box.root, { recursive: true });
  await expectWorking(box, join(box.dir, "global/bin/team"));
});
