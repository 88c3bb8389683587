import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Launch } from "../../src/core/harness/harness.ts";
import { parseConfig } from "../../src/core/project/config-file.ts";
import { type Project, SILENT } from "../../src/core/project/project.ts";
import { OWNER } from "../../src/core/project/seats.ts";
import { sandbox } from "./sandbox.ts";

/** What a harness is told for the seat `dev`, for tests that need no window. */
export function launchOf(seat: object, changes: Partial<Launch> = {}) {
  const box = sandbox();
  const config = parseConfig(stringify({ format: 1, agents: { dev: seat } }));
  const project = { root: box.root, stateDir: box.env.TEAM_HOME, config, actor: OWNER, observer: SILENT } as Project;
  const folder = join(box.dir, "launch");
  mkdirSync(folder);
  box.write({ "prompt.md": "# Do it\n" }, box.dir);
  const files = { cwd: box.root, promptFile: join(box.dir, "prompt.md"), folder };
  const launch: Launch = {
    project,
    seat: "dev",
    config: config.agents.dev,
    env: box.env,
    checks: [],
    ...files,
    ...changes,
  };
  return { box, launch };
}
