import { chmodSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Files, sandbox, TEAM } from "./support/sandbox.ts";
import { snapshot } from "./support/snapshot.ts";

const NPM = { "package.json": '{ "scripts": { "test": "node --test" } }\n', "package-lock.json": "{}\n" };
const BIOME = join(import.meta.dirname, "../node_modules/.bin/biome");

function repository(files: Files = NPM) {
  const box = sandbox();
  box.commit(files);
  return box;
}

const codes = (problems: { code: string }[]) => problems.map(({ code }) => code);

test("--print writes nothing, init sets everything up, and a second run changes nothing", async () => {
  const box = repository({ ...NPM, "src/a.js": "" });
  box.write({ claude: "#!/bin/sh\n" }, box.bin);
  const before = snapshot(box.dir);
  expect((await box.ok("bootstrap", "--print")).stdout).toContain("- npm test");
  expect(snapshot(box.dir)).toEqual(before);

  const { config, missing, commit, notes } = await box.json("init", "--yes", { cwd: "src" });
  expect(config).toMatchObject({ base: "main", setup: { run: "npm ci" }, agents: { dev: { harness: "claude" } } });
  expect(missing).toEqual([]);
  expect(notes.join()).toMatch(/Trust project folder.*Trust this repository/);
  for (const folder of [".agents", ".claude"]) {
    expect(lstatSync(box.path(folder, "skills/teamsmith")).isSymbolicLink()).toBe(true);
    expect(box.read(`${folder}/skills/teamsmith-init/SKILL.md`)).toContain("name: teamsmith-init");
  }
  await box.spawn("sh", ["-c", commit], { cwd: "src" }).done;
  expect(box.git("status", "--porcelain")).toBe("");
  expect(box.git("ls-files", ".team", "docs", ".agents", ".claude").split("\n")).toEqual([
    ".team/config.yaml",
    ...["BOARD", "DECISIONS", "PROTOCOL", "ROADMAP"].map((page) => `docs/team/${page}.md`),
  ]);

  box.write({ "docs/team/ROADMAP.md": "Ours.\n" });
  const after = snapshot(box.root);
  expect((await box.ok("init")).stdout).toContain("Nothing changed");
  expect(snapshot(box.root)).toEqual(after);
  expect(await box.json("init", "--yes", { as: "dev" })).toMatchObject({ problems: [{ code: "not-allowed" }] });
});

test("succeeds with no commit, no gates and no agent CLI, and names each", async () => {
  const box = sandbox();
  box.git("symbolic-ref", "HEAD", "refs/heads/1.10");
  const { code, config, missing } = await box.json("init", "--yes", "--no-skills");
  expect({ code, base: config.base }).toEqual({ code: 0, base: "1.10" });
  expect(codes(missing)).toEqual(["no-commit", "not-installed", "no-gates"]);
  expect(box.exists(".agents")).toBe(false);
  await box.ok("task", "--title", "The first");
});

test("options set a new config, and later only add to it", async () => {
  const box = repository();
  const gate = "! grep -r 'a: b' src # todo";
  const options = ["--agents", "dev verify", "--harness", "Codex", "--gate", gate, "--pm-model", "v/strong:high"];
  const first = await box.json("init", "-y", ...options, "--task-models", "routine=v/light analysis=v/strong");
  expect(first.config).toMatchObject({
    gates: [{ run: gate }],
    agents: { dev: { harness: "codex" }, verify: { harness: "codex" } },
    models: { routine: "v/light", analysis: "v/strong" },
    pm: { harness: "codex", model: "v/strong:high" },
  });
  expect((await box.json("init", "-y", ...options)).changes).toEqual([]);

  const handWritten = "format: 1 # ours\ngates: { run: make, retries: 1 }\nagents: [a, b]\npm: claude\n";
  box.write({ ".team/config.yaml": handWritten });
  const { config } = await box.json("init", "-y", ...options, "--task-models", "routine=v/x");
  expect(config).toMatchObject({
    gates: [{ run: "make", retries: 1 }, { run: gate }],
    agents: { a: { harness: "pi" }, b: { harness: "pi" }, dev: { harness: "codex" }, verify: { harness: "codex" } },
    models: { routine: "v/x" },
    pm: { harness: "claude", model: "v/strong:high" },
  });
  expect(box.read(".team/config.yaml")).toContain("# ours");
});

test.each<[string, Files, string[], number, RegExp]>([
  ["a docs/team of the project's own", { "docs/team/people.md": "Us" }, [], 1, /people\.md.*did not write/],
  ["a file where the ledger goes", { docs: "" }, [], 1, /docs is a file/],
  ["half a block", { "AGENTS.md": "<!-- teamsmith:begin -->\nMine\n" }, [], 1, /AGENTS\.md must have/],
  ["bad seats and harness at once", {}, ["--agents", "pm a A", "--harness", "claud"], 2, /pm cannot.*twice.*claude/s],
  ["a model map with no categories", {}, ["--task-models", "v/light"], 2, /routine=vendor/],
  ["--copy with --no-skills", {}, ["--copy", "--no-skills"], 2, /cannot be used with/],
])("refuses %s, and writes nothing", async (_name, files, options, exitCode, message) => {
  const box = sandbox();
  box.write(files);
  const before = snapshot(box.dir);
  const { code, stderr } = await box.team("init", "--yes", ...options);
  expect(stderr).toMatch(message);
  expect(code).toBe(exitCode);
  expect(snapshot(box.dir)).toEqual(before);
});

test("changes only its block of AGENTS.md, through a link and in the file's own line endings", async () => {
  const [top, bottom] = ["\ufeff# Ours\r\n\r\n", "\r\n\r\nMore of ours"];
  const box = repository({
    "CLAUDE.md": `${top}<!-- teamsmith:begin -->\r\nMy edit\r\n<!-- teamsmith:end -->${bottom}`,
  });
  symlinkSync("CLAUDE.md", box.path("AGENTS.md"));
  const { stderr } = await box.ok("init", "--yes");
  const text = box.read("CLAUDE.md");
  expect([text.startsWith(top), text.endsWith(bottom), /[^\r]\n/.test(text)]).toEqual([true, true, false]);
  expect(text).toContain("PROTOCOL.md");
  expect(box.read(/kept as (.+)\./.exec(stderr)?.[1] ?? "")).toContain("My edit");
});

test("--copy turns links into copies that git sees, and leaves alone what is not ours", async () => {
  const box = repository({ ".agents/skills/teamsmith/SKILL.md": "name: another\n" });
  mkdirSync(join(box.home, ".claude"));
  symlinkSync(join(box.home, ".claude"), box.path(".claude"));
  await box.ok("init", "--yes");
  const { notes } = await box.json("init", "--yes", "--copy");
  expect(notes.join()).toMatch(/is not our skill.*leads out of the repository/);
  expect(box.git("status", "--porcelain", "-uall", ".agents")).toBe("?? .agents/skills/teamsmith-init/SKILL.md");
  expect(snapshot(join(box.home, ".claude"))).toEqual({});
});

test("finds the base from a feature branch, and writes where it is checked out", async () => {
  const box = repository();
  box.git("branch", "-m", "trunk");
  box.git("worktree", "add", "-q", "-b", "feature", "../feature");
  expect(await box.json("init", "--yes", { cwd: "../feature" })).toMatchObject({
    root: box.root,
    config: { base: "trunk" },
  });
  expect(box.exists("../feature/.team")).toBe(false);
});

test("lifts an ignore rule from the ledger alone, and only offers to where the rule names the ledger", async () => {
  const box = repository({ ".gitignore": "docs\n.*\n!.gitignore" });
  box.write({ "docs/built.html": "", ".team/.env": "" });
  await box.ok("init", "--yes");
  const seen = box.git("status", "--porcelain", "-uall");
  expect(seen).toMatch(/config\.yaml.*BOARD\.md/s);
  expect(seen).not.toMatch(/built|\.env/);

  box.write({ ".gitignore": "docs/team" });
  const { missing } = await box.json("init", "--yes");
  expect(box.read(".gitignore")).toBe("docs/team");
  const { fix } = missing.find(({ code }) => code === "ledger-ignored");
  await box.spawn("sh", ["-c", fix.split("run: ")[1]]).done;
  expect(box.git("status", "--porcelain", "-uall")).toContain("BOARD.md");
});

test("the project's formatter stays green with a ledger in it", async () => {
  const box = repository({ "biome.json": "{}\n", ".prettierrc": "", "dprint.json": "{}\n" });
  const { missing } = await box.json("init", "--yes");
  await box.ok("task", "--title", "A *task* for the board");
  const { code, output } = await box.spawn(BIOME, ["check", "--error-on-warnings", "."]).done;
  expect(code, output).toBe(0);
  expect(box.read(".prettierignore")).toContain("/docs/team/\n");
  expect(missing.at(-1).fix).toBe("Add .team and docs/team to excludes in dprint.json.");
});

test("asks on a terminal, and writes nothing when the user leaves", async () => {
  const box = repository();
  const tmux = async (...args: string[]) =>
    (await box.spawn("tmux", ["-S", join(box.dir, "tmux"), "-f", "/dev/null", ...args]).done).stdout;
  const answer = async (question: RegExp, ...keys: string[]) => {
    await expect.poll(() => tmux("capture-pane", "-p", "-S", "-100")).toMatch(question);
    await tmux("send-keys", ...keys);
  };
  const script = 'node "$0" init; echo "exit $?"; read x; node "$0" init; echo "exit $?"; read x';
  await tmux("new-session", "-d", "-x", "150", "-y", "80", "sh", "-c", script, TEAM);
  await answer(/work lands on/, "C-c");
  await expect.poll(() => tmux("capture-pane", "-p")).toContain("exit 130");
  expect(box.exists(".team")).toBe(false);
  await tmux("send-keys", "Enter");
  await answer(/exit 130.*work lands on/s, "Enter");
  await answer(/installs dependencies/, "Enter");
  await answer(/A gate/, " -- -x", "Enter");
  await answer(/The agent CLI/, "Down", "Enter");
  await answer(/seats/, " qa", "Enter");
  await answer(/exit 0/, "Enter");
  expect((await box.json("config", "get")).config).toMatchObject({
    setup: { run: "npm ci", inputs: expect.arrayContaining(["package-lock.json"]) },
    gates: [{ run: "npm test -- -x" }],
    agents: { dev: {}, dev2: {}, qa: { harness: "claude" } },
  });
});

test("the advised commit passes a Conventional Commits hook, and a later setting moves no comment", async () => {
  const box = repository(NPM);
  box.write({ ".git/hooks/commit-msg": '#!/bin/sh\ngrep -q "^chore: " "$1"\n' });
  chmodSync(box.path(".git/hooks/commit-msg"), 0o755);
  const { commit } = await box.json("init", "--harness", "command");
  expect((await box.spawn("sh", ["-c", commit]).done).code).toBe(0);
  const rest = () => box.read(".team/config.yaml").split("worker.sh]").at(-1);
  const before = rest();
  await box.ok("config", "set", "agents.dev2.command", "[bash, mine.sh]");
  expect(rest()).toBe(before);
});
