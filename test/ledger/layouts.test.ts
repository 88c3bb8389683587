import { cpSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { canConfine, confined } from "../support/read-only.ts";
import { brief, project } from "../support/sandbox.ts";

const FILES = { "docs/team/tasks/T1.md": brief({ id: "T1", title: "Work" }), "src/deep/a.txt": "a\n" };
const ids = async (box, options = {}) => (await box.json("board", options)).tasks.map((task) => task.id);
const mail = async (box, cwd) => (await box.json("inbox", { cwd, as: "pm" })).messages.map(({ text }) => text);

test("any subfolder or worktree writes to the checkout that has the base branch", async () => {
  const box = project({}, FILES);
  box.git("worktree", "add", "-q", "-b", "side", "../side");
  await box.ok("task", "--title", "A", { cwd: "../side/src/deep" });
  await box.ok("task", "--title", "B", { cwd: "src/deep" });
  expect(readdirSync(box.path("docs/team/tasks"))).toEqual(["T1.md", "T2-a.md", "T3-b.md"]);
  expect(box.git("-C", "../side", "status", "--porcelain")).toBe("");
});

test("a bare repository with worktrees works", async () => {
  const box = project({}, FILES);
  box.git("clone", "-q", "--bare", ".", "../bare.git");
  box.git("-C", "../bare.git", "worktree", "add", "-q", "-b", "side", "../a-side");
  box.git("-C", "../bare.git", "worktree", "add", "-q", "../trunk", "main");
  await box.ok("task", "--title", "A", { cwd: "../a-side" });
  await box.ok("commit", { cwd: "../a-side" });
  expect(box.git("-C", "../trunk", "ls-files", "docs/team/tasks")).toContain("T2-a.md");
});

test("a submodule belongs to the project around it unless it is one itself, and a nested repository never does", async () => {
  const box = project({}, FILES);
  for (const name of ["plain", "own"]) {
    box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", box.root, `vendor/${name}`);
  }
  box.write({ "vendor/plain/.team": null });
  box.git("init", "-q", "nested");
  await box.ok("task", "OUTER", "--title", "A", { cwd: "vendor/plain" });
  await box.ok("task", "INNER", "--title", "B", { cwd: "vendor/own/src" });
  expect(await ids(box)).toEqual(["OUTER", "T1"]);
  expect(await ids(box, { cwd: "vendor/own" })).toEqual(["INNER", "T1"]);
  expect((await box.json("task", "--title", "C", { cwd: "nested" })).problems[0].code).toBe("no-project");
});

test.each([
  ["another branch", ["switch", "-q", "-c", "side"]],
  ["a detached HEAD", ["switch", "-q", "--detach"]],
  ["a branch without the ledger", ["switch", "-q", "--orphan", "pages"]],
])("on %s, writes refuse while reads and mail work", async (_name, words) => {
  const box = project({}, FILES);
  await box.ok("board");
  box.git(...words);
  const { problems } = await box.json("task", "--title", "A");
  expect(problems).toMatchObject([{ code: "base-not-checked-out", fix: expect.stringMatching(/git switch main$/) }]);
  expect(await ids(box)).toEqual(["T1"]);
  await box.ok("say", "pm", "Hello");
  expect((await box.ok("note", "T1", "Later", { as: "dev" })).stdout).toContain("Stored");
  box.git("switch", "-q", "main");
  await box.ok("set", "T1", "--priority", "low");
  expect(box.read("docs/team/threads/T1.md")).toContain("> Later");
});

test("after the base branch is renamed, the fix that is offered works", async () => {
  const box = project({}, FILES);
  await box.ok("board");
  box.git("branch", "-m", "trunk");
  expect((await box.json("task", "--title", "A")).problems[0].fix).toMatch(/team config set base trunk$/);
  await box.ok("config", "set", "base", "trunk");
  await box.ok("task", "--title", "A");
});

test("a moved repository keeps its state, and a copy gets one of its own", async () => {
  const box = project({}, FILES);
  await box.ok("say", "pm", "Before");
  expect(statSync(box.env.TEAM_HOME).mode & 0o777).toBe(0o700);
  cpSync(box.root, box.path("../copy"), { recursive: true });
  await Promise.all(["1", "2", "3", "4"].map((text) => box.ok("say", "pm", text, { cwd: "../copy" })));
  expect((await mail(box, "../copy")).sort()).toEqual(["1", "2", "3", "4"]);
  renameSync(box.root, box.path("../moved"));
  expect(await mail(box, "../moved")).toEqual(["Before"]);
});

test("a damaged cache or a deleted state folder changes no answer", async () => {
  const box = project({}, FILES);
  const answers = async () => [await box.json("board"), await box.json("show", "T1")];
  const before = await answers();
  const cached = readdirSync(box.state("cache"), { recursive: true }).filter((name) => name.endsWith(".json"));
  for (const name of [...cached, "../clone.json"]) writeFileSync(box.state("cache", name), '["cut sho');
  expect(await answers()).toEqual(before);
  rmSync(box.env.TEAM_HOME, { recursive: true });
  expect(await answers()).toEqual(before);
});

test("a hand edit of the same size is seen at once", async () => {
  const box = project({}, FILES);
  await box.ok("set", "T1", "--title", "Aaaa");
  await box.ok("show", "T1");
  box.write({ "docs/team/tasks/T1.md": box.read("docs/team/tasks/T1.md").replace("Aaaa", "Bbbb") });
  expect((await box.json("board")).tasks[0].title).toBe("Bbbb");
  expect((await box.json("show", "T1")).task.title).toBe("Bbbb");
});

test.runIf(canConfine)("on a read-only disk reads work, with or without state, and writes say why not", async () => {
  const box = project({}, FILES);
  for (const _state of ["none", "made"]) {
    expect((await confined(box, ["board"])).output).toMatch(/^todo \(1\)\n +T1 +Work\n$/);
    const { stdout } = await confined(box, ["task", "--title", "A", "--json"]);
    expect(JSON.parse(stdout).problems[0].code).toBe("no-access");
    await box.ok("board");
  }
});

test("a large ledger answers the same from its caches as without them, after any mix of changes", async () => {
  const files = Array.from({ length: 80 }, (_, n) => [
    `docs/team/tasks/T${n}.md`,
    brief({ id: `T${n}`, title: "Work" }),
  ]);
  const box = project({}, Object.fromEntries(files));
  await box.ok("board");
  await box.ok("set", "T7", "--status", "wip");
  await box.ok("task", "T7.1", "--title", "Between");
  await box.ok("task", "--title", "Last");
  box.write({ "docs/team/tasks/T3.md": null, "docs/team/tasks/T9.md": brief({ id: "A9", title: "Renamed" }) });
  await box.ok("task", "T2.1", "--title", "Between");
  const answers = async () => [await box.json("board"), box.read("docs/team/BOARD.md")];
  const cached = await answers();
  rmSync(box.state("cache"), { recursive: true });
  await box.ok("set", "T7", "--status", "wip");
  expect(await answers()).toEqual(cached);
  expect((await ids(box)).slice(0, 6)).toEqual(["A9", "T0", "T1", "T2", "T2.1", "T4"]);
});
