import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { CONFIG_FORMAT } from "#core/project/config-schema.ts";
import { CONFIG_FILE } from "#core/project/ledger-paths.ts";
import { childEnvironment } from "#system/environment.ts";
import { which } from "#system/exec.ts";
import { remove, writeAtomic } from "#system/files.ts";
import { git } from "#system/git.ts";
import { runOwnCommand } from "#system/own-command.ts";
import { Refusal } from "#system/problems.ts";
import { packagePath, selfCommand } from "#system/self.ts";
import { blockYaml } from "#system/yaml-edit.ts";

/** Set in the scratch repository alone, so that it behaves the same whatever the user's own git config says. */
const GIT_SETTINGS = {
  "user.name": "team demo",
  "user.email": "demo@localhost",
  "commit.gpgSign": "false",
  "core.hooksPath": "/dev/null",
  "core.excludesFile": "/dev/null",
  "core.autocrlf": "false",
  "core.fsmonitor": "false",
  "maintenance.auto": "false",
};

export function demoFile(...parts: string[]): string {
  return packagePath("templates", "demo", ...parts);
}

/** A scratch project with a state folder of its own, driven through the CLI as a user would drive it. */
export class Stage {
  readonly #folder = realpathSync(mkdtempSync(join(tmpdir(), "team-demo-")));
  readonly root = join(this.#folder, "shop");
  readonly home = join(this.#folder, "state");
  readonly #env = childEnvironment({
    TEAM_HOME: this.home,
    PATH: which("node") ? process.env.PATH : process.env.PATH + delimiter + dirname(process.execPath),
    // Under Node's own test runner, this would make the gate pass whatever its tests do.
    NODE_TEST_CONTEXT: undefined,
  });
  #shown: ChildProcess | undefined;

  constructor(offline: boolean) {
    // Reading extra certificates would double the cost of each Node that starts.
    if (offline) delete this.#env.NODE_EXTRA_CA_CERTS;
  }

  async create(agents: object): Promise<void> {
    cpSync(demoFile("project"), this.root, { recursive: true });
    await git(this.root, ["init", "--quiet", "--template=", "--initial-branch=main"]);
    for (const setting of Object.entries(GIT_SETTINGS)) await git(this.root, ["config", ...setting]);
    const config = { format: CONFIG_FORMAT, base: "main", gates: ["node --test --test-reporter=spec"], agents };
    writeAtomic(join(this.root, CONFIG_FILE), blockYaml(config));
    await this.ask("init", "--yes", "--no-skills");
    await git(this.root, ["add", "--all"]);
    await git(this.root, ["commit", "--quiet", "--message", "Open the shop"]);
  }

  /** Runs a command out of sight, and gives its JSON document. */
  async ask<Document>(...args: string[]): Promise<Document> {
    const document = await runOwnCommand(args, { cwd: this.root, env: this.#env });
    if (!document.ok && document.problems) throw new Refusal(document.problems);
    return document as Document;
  }

  /** Runs a command in view, with all of its output on one of our streams. Says whether it succeeded. */
  async show(output: NodeJS.WriteStream, args: string[]): Promise<boolean> {
    const [program, ...rest] = selfCommand(...args);
    this.#shown = spawn(program, rest, { cwd: this.root, env: this.#env, stdio: ["ignore", output, output] });
    const [exitCode] = await once(this.#shown, "exit");
    return exitCode === 0;
  }

  /** Synchronous, so that it can run while this process exits. */
  readonly stop = (): void => {
    this.#shown?.kill();
    const [program, ...rest] = selfCommand("down");
    spawnSync(program, rest, { cwd: this.root, env: this.#env, stdio: "ignore" });
  };

  /** Leaves a plain repository, whose ledger tells the whole story. */
  async dropState(): Promise<void> {
    remove(this.home);
    await git(this.root, ["worktree", "prune"]);
  }
}
