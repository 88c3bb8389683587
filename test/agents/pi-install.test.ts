import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { installCli, pi } from "./support/clis.ts";
import { ScriptedModel } from "./support/model.ts";

test("pi install gives Pi the packed skills, and pi remove takes them away", async () => {
  const model = await new ScriptedModel().start();
  const box = sandbox();
  installCli(box, pi, model.url);
  // Only what npm would ship, without running the build again beneath the other tests.
  const root = join(import.meta.dirname, "../..");
  const manifest = { ...JSON.parse(box.read(join(root, "package.json"))), scripts: {} };
  box.write({ "source/package.json": JSON.stringify(manifest) }, box.dir);
  execFileSync("cp", [
    "-R",
    ...["bin", "dist", "skills", "templates"].map((name) => join(root, name)),
    join(box.dir, "source"),
  ]);
  const run = async (program: string, ...args: string[]) => {
    const outcome = await box.spawn(program, args).done;
    expect(outcome).toMatchObject({ code: 0 });
    return outcome.stdout.trim();
  };
  const tarball = await run("npm", "pack", "--offline", "--silent", join(box.dir, "source"));
  await run("tar", "-xzf", tarball, "-C", box.dir);
  const installed = join(box.dir, "package");
  const ask = () => run("pi", "--print", "--no-session", "--model", "mock/m1", "Read the skill.");

  await run("pi", "install", installed);
  model.on("Read the skill.", pi.read(`${installed}/skills/teamsmith/SKILL.md`, 1));
  await ask();
  for (const skill of ["teamsmith", "teamsmith-init"]) {
    expect(model.heard(`${installed}/skills/${skill}/SKILL.md`)).toBeGreaterThan(0);
  }
  expect(model.heard("team dispatch")).toBeGreaterThan(0);
  expect(await run(`${installed}/skills/teamsmith/../../bin/team.mjs`, "version")).toBe(manifest.version);

  await run("pi", "remove", installed);
  await ask();
  expect(model.heard("teamsmith-init/SKILL.md")).toBe(0);
});
