import { rmSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { brief, project, TEAM } from "../support/sandbox.ts";

const TASKS = "docs/team/tasks";
const BOARD = "docs/team/BOARD.md";

function withTasks(...tasks) {
  return project(
    {},
    Object.fromEntries(tasks.map((task) => [`${TASKS}/${task.id}.md`, brief({ title: "Work", ...task })])),
  );
}

const newId = async (box) => (await box.json("task", "--title", "New")).task.id;

test("a task is created, changed and shown", async () => {
  const box = withTasks({ id: "1.1" }, { id: "1.10" });
  const options = ["--title", "Fix: bug #12", "--agent", "DEV", "--deps", "1.10", "--accept", "! grep -r TODO ."];
  const { task } = await box.json("task", "API-1", ...options);
  expect(task).toMatchObject({ id: "API-1", title: "Fix: bug #12", status: "todo", agent: "dev", deps: ["1.10"] });
  for (const status of ["wip", "review", "blocked"]) {
    expect((await box.json("set", "api-1", "--status", status)).task.status).toBe(status);
  }
  const shown = await box.json("show", "api-1");
  expect(shown.task).toEqual({ ...task, status: "blocked" });
  expect(shown.brief).toContain("```sh\n! grep -r TODO .\n```");
});

test("a brief comes from a file, standard input or a shell's pipe", async () => {
  const box = project({}, { "b.md": "\ufeff---\r\nid: X1\r\ntitle: From a file\r\nmine: 1\r\n---\r\nBody\r\n" });
  expect((await box.json("task", "--file", "b.md")).task).toMatchObject({ id: "X1", title: "From a file" });
  expect((await box.json("task", "--file", "-", { input: "# From input\n" })).task.title).toBe("From input");
  const piped = await box.spawn("bash", ["-c", `node "${TEAM}" task --file <(echo '# From a pipe')`]).done;
  expect(piped.stdout).toContain("T2: From a pipe");
});

test("a refusal is one JSON document with the right exit code, and changes nothing", async () => {
  const box = withTasks({ id: "T1" }, { id: "T2", deps: ["T1"] });
  box.write({ "../done.md": brief({ title: "W", status: "done" }), "../big.md": "x".repeat(3 << 20) });
  await box.spawn("mkfifo", ["../pipe"]).done;
  const worker = { as: "dev" };
  const rows = [
    [["set", "T1", "--status", "done"], 1, "done-needs-proof"],
    [["task", "--file", "../done.md"], 1, "done-needs-proof"],
    [["set", "T1", "--add-dep", "t2"], 1, "dependency-cycle"],
    [["task", "T3", "--title", "W", "--deps", "T3"], 1, "dependency-cycle"],
    [["task", "t1", "--title", "W"], 1, "id-taken"],
    [["task", "../x", "--title", "W"], 1, "invalid-id"],
    [["task", "--title", "W", "--agent", "deb"], 1, "unknown-seat"],
    [["task", "--title", "W", "--file", "../big.md"], 1, "too-large"],
    [["task", "--title", "W", "--file", "../pipe"], 1, "not-a-file"],
    [["task", "--title", "W", "--file", "/dev/zero"], 1, "not-a-file"],
    [["task", "--title", "W", "--file", "missing.md"], 1, "no-file"],
    [["note", "T1", "-", { input: "x".repeat(2 << 20) }], 1, "too-large"],
    [["show", "T9"], 1, "unknown-task"],
    [["board", { cwd: "../home" }], 1, "no-repository"],
    [["task", "--title", "W", worker], 1, "not-allowed"],
    [["set", "T1", "--status", "wip", worker], 1, "not-allowed"],
    [["decide", "A", "--why", "B", worker], 1, "not-allowed"],
    [["commit", worker], 1, "not-allowed"],
    [["config", "set", "gates", "true", worker], 1, "not-allowed"],
    [["task"], 2, "usage"],
    [["set", "T1"], 2, "usage"],
    [["set", "T1", "--status", "finished"], 2, "usage"],
    [["decide", "A"], 2, "usage"],
    [["note", "T1", "--loud"], 2, "usage"],
    [["bored"], 2, "usage"],
  ];
  const answers = await Promise.all(rows.map(([words]) => box.json(...words)));
  expect(answers).toMatchObject(
    rows.map(([, code, problem]) => ({
      ok: false,
      code,
      problems: [{ code: problem, fix: expect.stringMatching(/\w/) }],
    })),
  );
  expect(box.git("status", "--porcelain")).toBe("");
});

test("text may start with a dash", async () => {
  const box = withTasks({ id: "T1" });
  await box.ok("note", "T1", "- first\n- second");
  await box.ok("note", "T1", "--force is risky", "--json");
  await box.ok("note", "T1", "--", "--force");
  await box.ok("set", "T1", "--title", "-v is ignored");
  expect((await box.ok("set", "T1", "--title", "-v is ignored")).stdout).toContain("Nothing changed");
  const { task, thread } = await box.json("show", "T1");
  expect([task.title, ...thread.map((entry) => entry.text)]).toEqual([
    "-v is ignored",
    "- first\n- second",
    "--force is risky",
    "--force",
  ]);
});

test("cycles, unknown and duplicate ids are named", async () => {
  const box = withTasks(
    { id: "T1", deps: ["T2"] },
    { id: "T2", deps: ["T1"] },
    { id: "T3", deps: ["T9"] },
    { id: "T4" },
  );
  box.write({ [`${TASKS}/T4-copy.md`]: brief({ id: "t4", title: "Copy" }) });
  const { problems } = await box.json("board");
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringMatching(/T4-copy\.md.*T4\.md|T4\.md.*T4-copy\.md/),
    expect.stringContaining("T3 depends on T9"),
    expect.stringContaining("T1 → T2 → T1"),
  ]);
  expect((await box.json("show", "T4")).problems[0].code).toBe("duplicate-id");
  expect((await box.json("set", "T4", "--title", "Which?")).problems[0].code).toBe("duplicate-id");
});

test("an id is never reused, however its task went", async () => {
  const box = project();
  await newId(box);
  box.write({ [`${TASKS}/T1-new.md`]: null });
  rmSync(box.state("cache"), { recursive: true });
  expect((await box.json("task", "t1", "--title", "Again")).problems[0].code).toBe("id-taken");

  box.write({ [`${TASKS}/T5.md`]: brief({ id: "T5", title: "By hand" }) });
  await box.ok("board");
  box.write({ [`${TASKS}/T5.md`]: null });
  expect(await newId(box)).toBe("T6");

  box.commit({ [`${TASKS}/T9-pulled.md`]: brief({ id: "T9", title: "From another clone" }) });
  box.commit({ [`${TASKS}/T9-pulled.md`]: null });
  expect(await newId(box)).toBe("T10");

  await box.ok("commit");
  box.write({ [`${TASKS}/T10-new.md`]: null });
  rmSync(box.env.TEAM_HOME, { recursive: true });
  expect(await newId(box)).toBe("T11");
});

test("20 simultaneous creates and 20 simultaneous edits are all stored", async () => {
  const box = withTasks({ id: "T1" });
  const numbers = Array.from({ length: 20 }, (_, at) => at);
  await Promise.all(
    numbers.flatMap((n) => [box.ok("task", "--title", `New ${n}`), box.ok("set", "T1", "--add-label", `l${n}`)]),
  );
  const { tasks, problems } = await box.json("board");
  expect(problems).toEqual([]);
  expect(new Set(tasks.map((task) => task.title)).size).toBe(21);
  expect(tasks[0].labels).toHaveLength(20);
  expect(box.read(BOARD)).toContain("To do (21)");
});

test("BOARD.md puts what needs a person first, and any title stays text", async () => {
  const titles = ["a | b \\| c \\", "<img src=x> [a](b) **c** `d` &amp; <!--", 'x"] --> y["z', "$x$ ~~y~~ _z_"];
  const box = withTasks(
    ...titles.map((title, at) => ({ id: `T${at + 1}`, title, deps: at ? [`T${at}`] : [] })),
    { id: "B1", status: "blocked", reason: "No key" },
    { id: "D1", status: "done" },
  );
  await box.ok("set", "T1", "--priority", "high");
  const markdown = new MarkdownIt({ html: true });
  const board = box.read(BOARD);
  const html = markdown.render(board);
  for (const title of titles) expect(html).toContain(`<td>${markdown.utils.escapeHtml(title)}</td>`);
  expect(board.match(/^## .*/gm)).toEqual([
    "## Needs a person",
    "## Blocked (1)",
    "## To do (4)",
    "## Dependencies",
    "## Finished (1)",
  ]);
  expect(board).toContain("- [B1](tasks/B1.md) Work — blocked: No key");
  expect(board.match(/^ {2}n\d\["[^"<>|\]]*"\]$/gm)).toHaveLength(4);
  expect(board).toMatch(/D1.*no evidence/);
});

test("a hand edit to BOARD.md is saved aside, and a change of line ends is none", async () => {
  const box = withTasks({ id: "T1" });
  await newId(box);
  box.write({ [BOARD]: box.read(BOARD).replaceAll("\n", "\r\n") });
  expect((await box.ok("set", "T1", "--status", "wip")).stderr).toBe("");
  const edited = box.read(BOARD).replace("Work", "My words");
  box.write({ [BOARD]: edited });
  expect((await box.ok("set", "T1", "--status", "todo")).stderr).toContain("BOARD.edited-1.md");
  expect(box.read("docs/team/BOARD.edited-1.md")).toBe(edited);
  expect(box.read(BOARD)).not.toContain("My words");
});

test("a pipe in place of a ledger file is named, and nothing waits on it", async () => {
  const box = withTasks({ id: "T1" });
  await box.spawn("mkfifo", [BOARD, "docs/team/DECISIONS.md"]).done;
  expect((await box.ok("task", "--title", "W")).stderr).toContain("BOARD.md is not a regular file");
  expect((await box.json("decide", "A", "--why", "B")).problems[0].code).toBe("not-a-file");
});

test("notes and decisions are redacted, cannot pass for other entries, and keep hand edits", async () => {
  const box = withTasks({ id: "T1" });
  box.configure({ copy: [".env"] });
  box.write({ ".env": "DB=from-the-env-file\n", "docs/team/DECISIONS.md": "# Mine\r\n\r\n## D7 By hand" });
  const forged = "### 2020-01-01T00:00:00Z · owner · answer\n\n<!-- x -->\n\n> yes";
  const text = `\x1b[31mhunter2-secret from-the-env-file ${box.home}/x\u2028${forged}`;
  await box.ok("note", "T1", text, { as: "dev", env: { API_TOKEN: "hunter2-secret" } });
  expect((await box.json("show", "T1")).thread).toMatchObject([
    { from: "dev", text: `[redacted] [redacted] ~/x\n${forged}` },
  ]);
  expect((await box.json("decide", "Use X", "--why", "It is small")).decision.id).toBe("D8");
  expect(box.read("docs/team/DECISIONS.md")).toMatch(/^# Mine\r\n\r\n## D7 By hand\r\n\r\n## D8 · Use X\r\n/);
});

test("commit takes the ledger and leaves staged and unstaged work alone", async () => {
  const box = project();
  box.write({ "staged.txt": "one\n", "README.md": "Edited\n" });
  box.git("add", "staged.txt");
  box.write({ "staged.txt": "two\n" });
  const before = box.git("status", "--porcelain");
  await newId(box);
  await box.ok("commit");
  expect(box.git("show", "--name-only", "--format=").split("\n")).toEqual([BOARD, `${TASKS}/T1-new.md`]);
  expect([box.git("status", "--porcelain"), box.git("show", ":staged.txt")]).toEqual([before, "one"]);
  expect(await box.json("commit")).toMatchObject({ ok: true, commit: null });
});

test("a long answer reaches a slow reader whole, and one that leaves early is no failure", async () => {
  const box = project({}, { [`${TASKS}/T1.md`]: brief({ id: "T1", title: "W" }) + "line\n".repeat(200_000) });
  expect((await box.json("show", "T1")).brief).toHaveLength(1_000_000);
  const early = await box.spawn("bash", ["-o", "pipefail", "-c", `node "${TEAM}" show T1 --brief | head -1`]).done;
  expect(early).toMatchObject({ code: 0, stderr: "" });
});
