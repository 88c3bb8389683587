import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { sendSignal } from "../../src/system/process-tree.ts";
import { listProcesses, readProc } from "../../src/system/processes.ts";

export const TEAM = join(import.meta.dirname, "../../bin/team.mjs");

/** Paths and their contents. Null deletes a file, and a #! line makes it executable. */
export type Files = Record<string, string | Buffer | null>;

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Runs it as this seat. */
  as?: string;
}

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Both streams. */
  output: string;
}

const GIT_CONFIG = `[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
`;

/** A scratch HOME, TEAM_HOME and PATH with a git repository, all removed when the test ends. */
export class Sandbox {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "team-")));
  readonly home = join(this.dir, "home");
  /** First on PATH, for stand-ins. */
  readonly bin = join(this.dir, "bin");
  root = join(this.dir, "repo");
  readonly env: NodeJS.ProcessEnv = {
    HOME: this.home,
    TEAM_HOME: join(this.dir, "state"),
    PATH: `${this.bin}:${process.env.TEST_TOOLS}`,
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    GIT_CONFIG_NOSYSTEM: "1",
  };

  constructor() {
    for (const folder of [this.home, this.bin, this.root]) mkdirSync(folder);
    writeFileSync(join(this.home, ".gitconfig"), GIT_CONFIG);
    this.git("init", "-q");
  }

  path(...parts: string[]) {
    return resolve(this.root, ...parts);
  }

  /** A path in the project's state folder. */
  state(...parts: string[]) {
    return join(this.env.TEAM_HOME as string, "projects", this.read(".git/team-id").trim(), ...parts);
  }

  read(file: string) {
    return readFileSync(this.path(file), "utf8");
  }

  exists(file: string) {
    return existsSync(this.path(file));
  }

  write(files: Files, folder = this.root) {
    for (const [name, content] of Object.entries(files)) {
      const file = resolve(folder, name);
      mkdirSync(dirname(file), { recursive: true });
      if (content === null) rmSync(file, { recursive: true });
      else writeFileSync(file, content, { mode: content.toString().startsWith("#!") ? 0o755 : 0o644 });
    }
  }

  git(...args: string[]) {
    return execFileSync("git", args, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  /** Commits these files and no others. */
  commit(files: Files, message = "Change files") {
    this.write(files);
    this.git("add", "-A", "-f", "--", ...Object.keys(files));
    this.git("commit", "-q", "--no-verify", "-m", message, "--", ...Object.keys(files));
    return this.git("rev-parse", "HEAD");
  }

  /** Commits on a branch, cut from main if it is new, without touching the checkout. */
  branch(name: string, files: Files) {
    const folder = join(this.dir, "branching");
    const exists = this.git("branch", "--list", name) !== "";
    this.git("worktree", "add", "-q", ...(exists ? [folder, name] : ["-b", name, folder, "main"]));
    this.write(files, folder);
    this.git("-C", folder, "add", "-A", "-f");
    this.git("-C", folder, "commit", "-q", "--no-verify", "--allow-empty", "-m", `Work on ${name}`);
    this.git("worktree", "remove", "--force", folder);
    return this.git("rev-parse", name);
  }

  configure(config: object) {
    this.write({ ".team/config.yaml": stringify({ format: 1, ...config }) });
  }

  /** Starts any program in the sandbox, in a process group of its own. */
  spawn(program: string, args: string[], { cwd = ".", env, input, as }: RunOptions = {}) {
    const child = spawn(program, args, {
      cwd: this.path(cwd),
      env: { ...this.env, ...(as && { TEAM_SEAT: as }), ...env },
      detached: true,
    });
    const seen = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (seen.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (seen.stderr += text));
    child.stdin.on("error", () => {}).end(input);
    const done = new Promise<Outcome>((finish, fail) => {
      child.on("error", fail).on("close", (code) => finish({ code, ...seen, output: seen.stdout + seen.stderr }));
    });
    return { child, seen, done };
  }

  /** Starts the built CLI without waiting for it. */
  start(args: string[], options?: RunOptions) {
    return this.spawn(process.execPath, [TEAM, ...args], options);
  }

  /** Runs the built CLI. Options may follow the arguments. */
  team(...words: (string | RunOptions)[]) {
    const args = words.filter((word) => typeof word === "string");
    return this.start(
      args,
      words.find((word) => typeof word !== "string"),
    ).done;
  }

  /** As `team`, but any exit code other than 0 fails the test. */
  async ok(...words: (string | RunOptions)[]) {
    const outcome = await this.team(...words);
    if (outcome.code !== 0) throw new Error(`team ${words.join(" ")} exited ${outcome.code}:\n${outcome.output}`);
    return outcome;
  }

  /** Runs it with --json, and gives the document with the exit code added. */
  async json(...words: (string | RunOptions)[]) {
    const { code, stdout } = await this.team(...words, "--json");
    return { ...JSON.parse(stdout), code };
  }

  /** The processes that were started in this sandbox, known by its own HOME. */
  processes() {
    return listProcesses().filter(({ pid }) => `\0${readProc(pid, "environ")}`.includes(`\0HOME=${this.home}\0`));
  }

  async dispose() {
    if (process.platform !== "linux" && existsSync(this.root)) await this.team("down");
    for (const { pid } of this.processes()) sendSignal(pid, "SIGKILL");
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** An empty repository with no commit. */
export function sandbox() {
  const box = new Sandbox();
  onTestFinished(() => box.dispose());
  return box;
}

/** A project with a config and a first commit. */
export function project(config: object = {}, files: Files = {}) {
  const box = sandbox();
  box.configure(config);
  box.write({ "README.md": "A project.\n", ...files });
  box.git("add", "-A");
  box.git("commit", "-q", "-m", "First commit");
  return box;
}

/** The text of a task file. */
export function brief(fields: object, acceptance?: string) {
  return `---\n${stringify(fields)}---\n${acceptance ? `## Acceptance\n\n\`\`\`sh\n${acceptance}\n\`\`\`\n` : ""}`;
}
