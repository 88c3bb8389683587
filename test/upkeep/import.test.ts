import { expect, test } from "vitest";
import { readShellSettings } from "../../src/features/setup/import/shell-settings.ts";
import { project, type Sandbox } from "../support/sandbox.ts";
import { snapshot } from "../support/snapshot.ts";
import { landedOn } from "../support/submit.ts";
import { OLD_FILES, oldProject, REPORT } from "./old-project.ts";

const TASKS = [
  ["API", "Old API", "done", "pm", []],
  ["API-2", "Fix: bug #12", "wip", "dev", ["API", "T1.1", "M7"]],
  ["M7", "Read a | b files", "done", "dev", []],
  ["M8", "After a gap", "blocked", "ops", []],
  ["M50a", "Twice, again", "todo", "dev", []],
  ["P18.1", "The real title", "blocked", "dev", []],
  ["P332", "Stray row", "todo", "dev", ["M7"]],
  ["REL-0.4.8", "Release", "todo", null, []],
  ["T1.1", "Log in", "done", "dev", []],
  ["T1.10", "支付｜退款", "review", "dev-bob", ["T1.1"]],
  ["V8", "Finished long ago", "blocked", null, []],
  ["V9", "Never on the board", "todo", null, []],
];

async function expectTasks(box: Sandbox) {
  const { tasks, problems } = await box.json("board");
  expect(problems).toEqual([]);
  expect(
    tasks.map((task: Record<string, unknown>) => ["id", "title", "status", "agent", "deps"].map((key) => task[key])),
  ).toEqual(TASKS);
}

const ledgerOf = (box: Sandbox) => snapshot(box.path("docs/team"));

test("an old project is converted with its originals kept, and the rest listed", async () => {
  const box = oldProject();
  const before = snapshot(box.dir);
  expect((await box.json("init", "--yes")).problems).toMatchObject([{ fix: expect.stringMatching(/team import$/) }]);
  expect((await box.ok("import", "--print")).stdout).toMatch(/P332 +todo +Stray row/);
  expect(snapshot(box.dir)).toEqual(before);

  const { unmapped, commit } = await box.json("import");
  await expectTasks(box);
  const kept = Object.values(snapshot(box.root)).map((bytes) => Buffer.from(bytes, "latin1").toString());
  const { "AGENTS.md": _agents, ...originals } = OLD_FILES;
  expect(kept).toEqual(expect.arrayContaining([...Object.values(originals), REPORT]));
  expect(box.read("AGENTS.md")).toMatch(
    /^# Mine\n\nBefore.\n\n<!-- teamsmith:begin -->\n.*teamsmith:end -->\n\nAfter.\n$/s,
  );
  expect(box.read("docs/team/imported/agents-block.md")).toContain("Old rules.");
  const listed = JSON.stringify(unmapped);
  for (const what of [
    ...[
      "TEAM_REMOTE is computed",
      "TEAM_API_TOKEN",
      "other/*",
      "was not run",
      "v1.22.0, D20",
      "add-login",
      "Lost words",
    ],
    ...[
      "事项",
      "M50a has another row",
      "P18.1 has flags",
      "paused",
      "V9-second.md",
      "notes.md",
      "add-login-proposal.md",
    ],
    ...["OWNERSHIP.md", "inbox/pm.md", "threads/dev-bob.md", "task-labels.tsv", "lacks ops"],
  ]) {
    expect(listed).toContain(what);
  }
  expect(listed + box.read("docs/team/imported/README.md")).not.toContain("hunter2");
  expect(box.read("docs/team/tasks/T1.1-log-in.md")).toMatch(
    /category: routine\n.*issue: #12\nspecs: auth#Empty passwords\nanchor: none.*Owner note: keep me.*status: this line is prose/s,
  );

  expect([box.exists("ran-command"), box.exists("ran-substitution")]).toEqual([false, false]);
  expect((await box.json("init", "--print")).config).toMatchObject({
    gates: [{ run: "test -f feature.txt && test -d $" + "{HOME} # really", timeout: 600_000 }],
    agents: { dev: { harness: "pi" }, "dev-bob": {}, ops: {} },
    models: { routine: "vendor/light", verify: "vendor/strong" },
    pm: { model: "vendor/strong:high" },
    limits: { models: { "vendor/strong": 2 } },
    remote: "origin",
  });

  const after = snapshot(box.root);
  expect(await box.json("import")).toMatchObject({ code: 0, written: false });
  expect(snapshot(box.root)).toEqual(after);
  expect((await box.spawn("bash", ["-c", commit]).done).code).toBe(0);
  expect(box.git("status", "--porcelain")).toBe("");
  expect(box.git("ls-files")).not.toMatch(/verify\.log|inbox/);
});

test("old records stay readable and prove nothing, and work in review lands by a new review", async () => {
  const box = oldProject();
  const oldTip = box.git("rev-parse", "task/T1.10-task");
  await box.ok("import");
  expect(await box.json("show", "T1.10")).toMatchObject({
    task: { labels: ["money"], branch: "task/T1.10-imported" },
    report: { seat: "dev2", status: "done", summary: REPORT.trim() },
    review: null,
    thread: [{ from: "pm", text: "Refund in cents." }, { text: expect.stringContaining("PASS at 0123abcde") }],
  });
  expect((await box.json("show", "API-2")).report).toMatchObject({ seat: "dev", status: "blocked" });

  box.write({ "docs/team/reviews/T1.10.md": "A late review by the old tool.\n" });
  await box.ok("merge", "T1.10");
  expect(landedOn(box)).toEqual(["T1.10"]);
  expect(box.read("docs/team/reviews/T1.10.md")).toMatch(/grep -q refund feature.txt.*> A late review/s);
  expect(box.git("show", "main:docs/team/imported/reviews/T1.10.md")).toContain("判定: **PASS**");
  expect(box.git("rev-parse", "task/T1.10-task")).toBe(oldTip);
  expect(await box.json("audit")).toMatchObject({
    code: 0,
    proved: [{ id: "T1.10" }],
    imported: [{ id: "API" }, { id: "M7" }, { id: "T1.1", finished: "2026-08-01T10:00:00Z" }],
  });
  expect((await box.ok("decide", "Go on", "--why", "It works.")).stdout).toContain("D21");
});

const KILLER = `const fs = require("node:fs");
let left = Number(process.env.KILL_AT);
for (const name of ["renameSync", "linkSync"]) {
  const real = fs[name];
  fs[name] = (from, to) => {
    if (to.startsWith(process.cwd()) && !to.includes("/.git/") && --left === 0) process.kill(process.pid, "SIGKILL");
    real(from, to);
  };
}`;

test("an import that is killed again and again ends like one that was not", async () => {
  const [calm, box] = [oldProject(), oldProject()];
  await calm.ok("import");
  box.write({ "killer.cjs": KILLER }, box.dir);
  for (const at of [1, 8, 20, 22, 22]) {
    const env = { NODE_OPTIONS: `--require ${box.dir}/killer.cjs`, KILL_AT: String(at) };
    expect(await box.team("import", { env })).toMatchObject({ code: null, stderr: "" });
  }
  await box.ok("import");
  const plain = (each: Sandbox) => JSON.stringify(ledgerOf(each)).replace(/[0-9a-f]{40}/g, "");
  expect(JSON.parse(plain(box))).toEqual(JSON.parse(plain(calm)));
  expect(box.read("AGENTS.md")).toBe(calm.read("AGENTS.md"));
});

test("files saved on Windows give the same tasks", async () => {
  const box = oldProject({}, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
  await box.ok("import");
  await expectTasks(box);
});

test("a ledger in another folder stays there, and ignored pages stay out of git", async () => {
  const board = "| 编号 | Status | Title |\n|-|-|-|\n| A1 | todo | Elsewhere |\n";
  const moved = project(
    {},
    { ".pi/team/config.sh": "TEAM_DOCS_DIR=plan\n", "plan/BOARD.md": board, "plan/DECISIONS.md": "### D3 · Yes\n" },
  );
  expect(await moved.json("import")).toMatchObject({ tasks: [{ id: "A1", title: "Elsewhere" }], kept: [] });
  expect([moved.read("plan/BOARD.md"), moved.read("docs/team/DECISIONS.md")]).toEqual([board, "### D3 · Yes\n"]);

  const box = oldProject({ ".gitignore": "docs/team/threads/\n" });
  await box.ok("import");
  expect(box.git("status", "--porcelain", "-uall")).not.toContain("threads/");
});

test.each([
  ["broken bash", { ".pi/team/config.sh": 'A=1\nTEAM_GATES="npm test\n' }, { file: ".pi/team/config.sh", line: 2 }],
  ["a brief that is not UTF-8", { "docs/team/tasks/M7.md": Buffer.from([0xd6, 0xd0]) }, { code: "not-utf8" }],
  ["a board with other columns", { "docs/team/BOARD.md": "| No | What |\n|-|-|\n" }, { code: "invalid-board" }],
  ["a lone marker", { "AGENTS.md": "<!-- pi-team:begin -->\n" }, { code: "broken-markers" }],
  ["another base", { ".pi/team/config.sh": "TEAM_PROTECTED_BRANCH=trunk\n" }, { code: "base-not-checked-out" }],
])("%s is refused before anything changes", async (_name, files, problem) => {
  const box = oldProject(files);
  const before = ledgerOf(box);
  expect(await box.json("import")).toMatchObject({ code: 1, problems: [problem] });
  expect(ledgerOf(box)).toEqual(before);
});

test.each([
  ["X=a\\ b # note", "a b"],
  [`declare -x X='it'\\''s "$Y"'`, `it's "$Y"`],
  ["X=a; X+=' b'", "a b"],
  ["Y=1 X=$Y", "1"],
  ["X=a\nX=b some-command", "a"],
  ["X=a\ncat <<EOF\nX=b\nEOF", "a"],
  ["X=a\nunset X", undefined],
  ["X=`date`", undefined],
  ["X=(a b)", undefined],
])("%j sets X to %j", (script, value) => {
  expect(readShellSettings(script, "config.sh").variables.get("X")?.value).toBe(value);
});
