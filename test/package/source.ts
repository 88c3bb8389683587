import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { type RunOptions, type Sandbox, sandbox } from "../support/sandbox.ts";

const ROOT = join(import.meta.dirname, "../..");
const NETWORK = /^(npm_config_(registry|cafile|nodedir)|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i;

const npmSetting = (name: string) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();

/** A sandbox whose repository is a fresh clone of this one, with uncommitted edits, and whose npm reaches the registry. */
export function freshClone() {
  const box = sandbox();
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  for (const file of execFileSync("git", listing, { cwd: ROOT, encoding: "utf8" }).split("\0")) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), box.path(file));
  }
  box.git("add", "-A");
  box.git("commit", "-q", "-m", "The source");
  // Nothing may fall back on the command of the checkout.
  box.write({ team: "#!/bin/sh\necho 'This is not the installed team.' >&2\nexit 1\n" }, box.bin);
  Object.assign(box.env, Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))), {
    npm_config_cache: npmSetting("cache"),
    npm_config_userconfig: npmSetting("userconfig"),
    npm_config_globalconfig: npmSetting("globalconfig"),
    npm_config_prefer_offline: "true",
    npm_config_prefix: join(box.dir, "global"),
    TMPDIR: box.dir,
  });
  return box;
}

export async function run(box: Sandbox, [program = "", ...args]: string[], options?: RunOptions) {
  const { code, output, stdout } = await box.spawn(program, args, options).done;
  expect(code, output).toBe(0);
  return stdout;
}

/** Installs another npm inside the sandbox, and puts it first on PATH. */
export async function useNpm(box: Sandbox, version: string) {
  const prefix = join(box.dir, "npm");
  await run(box, ["npm", "install", "--prefix", prefix, "--no-audit", `npm@${version}`], { cwd: box.home });
  box.env.PATH = join(prefix, "node_modules/.bin") + delimiter + box.env.PATH;
  expect(await run(box, ["npm", "--version"])).toBe(`${version}\n`);
}

/** Runs the demo with an installed command, from outside any checkout, and sees that its skills are there. */
export async function expectWorking(box: Sandbox, team: string) {
  const { ok, tasks, root } = JSON.parse(await run(box, [team, "demo", "--json"], { cwd: box.home }));
  expect({ ok, statuses: [...new Set(tasks.map(({ status }) => status))] }).toEqual({ ok: true, statuses: ["done"] });
  await run(box, [team, "init", "--yes"], { cwd: root });
  expect(box.read(join(root, ".agents/skills/teamsmith/references/briefs.md"))).toContain("may-change");
  expect(box.processes()).toEqual([]);
}
