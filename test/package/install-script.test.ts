import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { snapshot } from "../support/snapshot.ts";
import { expectWorking, freshClone, run } from "./source.ts";

test("install.sh links, copies and uninstalls, and never takes what is not its own", async () => {
  const box = freshClone();
  const team = join(box.home, ".local/bin/team");
  const install = (...options: string[]) => run(box, ["./install.sh", ...options]);
  mkdirSync(join(box.home, ".claude"));
  const clean = snapshot(box.home);

  expect(await install()).toContain("is not on your PATH");
  expect(await run(box, [team, "version"])).toMatch(/^\d/);
  for (const folder of [".agents", ".claude"]) {
    expect(box.read(join(box.home, folder, "skills/teamsmith-init/SKILL.md"))).toContain("name: teamsmith-init");
  }
  await install("--uninstall");
  expect(snapshot(box.home)).toEqual(clean);

  const target = join(box.home, "my skills");
  await install("--target", target);
  await install("--copy", `--target=${target}`);
  renameSync(box.root, `${box.root}-moved`);
  await expectWorking(box, team);
  renameSync(`${box.root}-moved`, box.root);

  box.write({ "teamsmith/SKILL.md": "My own version." }, target);
  const refused = await box.spawn("./install.sh", ["--target", target]).done;
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("teamsmith is in the way") });
  await install("--uninstall", "--target", target);
  expect(readdirSync(target)).toEqual(["teamsmith"]);
  expect(snapshot(join(box.home, ".local"))).toEqual({});
  expect((await box.spawn("./install.sh", ["--target"]).done).code).toBe(2);
});
