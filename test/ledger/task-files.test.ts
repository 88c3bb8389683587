import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { acceptanceScript, addAcceptance } from "../../src/core/ledger/acceptance.ts";
import { parseTask, patchTask } from "../../src/core/ledger/task-file.ts";
import { sortKey } from "../../src/core/ledger/task-id.ts";
import { Refusal } from "../../src/system/problems.ts";
import { oneLine } from "../../src/system/text.ts";
import { project } from "../support/sandbox.ts";

const SEEDED = { seed: 7, numRuns: 200 };
const file = (id, lines) => `---\nid: ${id}\n${lines}\n---\nBody\n`;

test("hand-edited forms read as the clean form does", async () => {
  const clean = (id) => file(id, "title: Work\nstatus: wip\ndeps: [A, B]");
  const both = { title: "Work", status: "wip", deps: ["A", "B"] };
  const forms = [
    [(id) => clean(id).replaceAll("\n", "\r\n"), both],
    [(id) => `\ufeff${clean(id)}`, both],
    [(id) => `\n${clean(id)}`, both],
    [(id) => `\ufeff\r\n${clean(id).replaceAll("\n", "  \r\n")}`, both],
    [(id) => clean(id).replace(/^/gm, "  "), both],
    [(id) => clean(id).replace("\nBody\n", ""), both],
    [(id) => file(id, "Title: Work\nStatus: WIP\nDeps: A, B"), both],
    [(id) => file(id, "title: 'Work'\nstatus: wip # started\ndepends_on:\n- A\n- B"), both],
    [(id) => file(id, "title: Work\ndeps: A"), { deps: ["A"], status: "todo" }],
    [(id) => file(id, "title: Work\ndeps:\nagent:"), { deps: [], agent: null }],
    [(id) => file(id, "title: Work\ndeps: [1.10, 012]"), { deps: ["1.10", "012"] }],
    [(id) => file(id, "title: Fix bug #12"), { title: "Fix bug #12" }],
    [(id) => file(id, "title: #12 crashes"), { title: "#12 crashes" }],
    [(id) => file(id, "title: Fix\n  bug #12"), { title: "Fix bug #12" }],
    [(id) => file(id, "title: &c. later"), { title: "&c. later" }],
    [(id) => file(id, "title: null"), { title: "null" }],
    [(id) => file(id, "title: W\nscope: src/*.{js,ts}, docs/**"), { scope: ["src/*.{js,ts}", "docs/**"] }],
  ];
  const box = project({}, Object.fromEntries(forms.map(([text], at) => [`docs/team/tasks/T${at}.md`, text(`T${at}`)])));
  const { tasks } = await box.json("board");
  expect(tasks).toMatchObject(forms.map(([, fields], at) => ({ id: `T${at}`, ...fields })));
});

test("an unreadable file is named with its line, hides no other, keeps its id and is never overwritten", async () => {
  const faults = [
    [file("T1", "title: Fix: the thing"), 3, '"Fix: the thing"'],
    [file("T2", "title: W\nlabels: [@name]"), 4, "quotes"],
    [file("T3", "title: W\nstatus: doing"), 4, "todo, wip"],
    [file("T4", "title: W\nstatus: wip\nStatus: todo"), 5, "Keep one"],
    [file("T5", "<<<<<<< HEAD\ntitle: A\n=======\ntitle: B\n>>>>>>> other"), 3, "conflict"],
    [file("T6", "status: todo"), 2, "title:"],
    ["---js\n{ id: 'T7', title: process.exit(9) }\n---\n", 1, "---"],
    ["---\nid: T8\ntitle: W\n", 1, "---"],
    [Buffer.from(file("T9", "title: W"), "utf16le").fill(0xff, 0, 1), 1, "UTF-8"],
    [file("T10", `title: W\nnotes: ${"x".repeat(3 << 20)}`), 1, "file of its own"],
    ["", 1, "---"],
  ];
  const files = Object.fromEntries(faults.map(([text], at) => [`docs/team/tasks/T${at + 1}-x.md`, text]));
  const box = project();
  box.write({
    ...files,
    "docs/team/tasks/A1.md": file("A1", "title: Fine"),
    "docs/team/tasks/.A1.md": file("A2", "title: Hidden"),
  });
  await box.spawn("mkfifo", ["docs/team/tasks/T12.md"]).done;
  await box.spawn("ln", ["-s", "nowhere", "docs/team/tasks/T13.md"]).done;

  const { tasks, problems, code } = await box.json("board");
  expect([code, tasks.map((task) => task.id)]).toEqual([0, ["A1"]]);
  for (const [at, [, line, fix]] of faults.entries()) {
    const problem = problems.find(({ file }) => file === `docs/team/tasks/T${at + 1}-x.md`);
    expect(problem, `T${at + 1}`).toMatchObject({ line, fix: expect.stringContaining(fix) });
  }
  expect((await box.json("show", "T12")).problems[0].code).toBe("not-a-file");
  expect((await box.json("show", "T13")).problems[0].file).toBe("docs/team/tasks/T13.md");
  expect((await box.json("set", "t1", "--title", "New")).problems[0]).toMatchObject({ code: "invalid-yaml", line: 3 });
  expect((await box.json("task", "T1", "--title", "New")).problems[0].code).toBe("id-taken");
  expect((await box.json("task", "--title", "New")).task.id).toBe("T14");
  expect(box.read("docs/team/tasks/T1-x.md")).toBe(faults[0][0]);
});

test("an edit changes that field's bytes and no others", async () => {
  const text =
    "\ufeff\r\n---\r\nID: t1\r\n# Why\r\ntitle: Fix bug #12\r\nStatus:   TODO   # soon\r\nreason: mine\r\nmine: { a: 1.10 }\r\nlabels:\r\n  - a # first\r\n---\r\nProse  \n---\nno newline";
  const box = project({}, { "docs/team/tasks/odd name.md": text });
  await box.ok("set", "T1", "--status", "wip", "--add-label", "b");
  expect(box.read("docs/team/tasks/odd name.md")).toBe(text.replace("TODO", "wip").replace("first", "first\r\n  - b"));
});

describe("properties", () => {
  const odd = fc.constantFrom(..."#:-'\"[]{},&*!|>%@`\\? é😀", " #", ": ", "null", "1.10", "---", "true", "a");
  const words = fc
    .string({ unit: odd, minLength: 1, maxLength: 5 })
    .map((text) => oneLine(text))
    .filter(Boolean);
  const spellings = {
    title: ["title: Old", "Title:   'Old'  # why", "title: Old #1", "title: >\n  Old\n  one", "title:\n  Old"],
    labels: ["", "labels:", "labels: # none", "labels: a, b", "labels: [a,\n  b]", "labels:\n- a\n- b", "label: []"],
  };
  const OTHERS = ["id: 1.10", "# a comment\nmine:   [ 1.0 ,x ]", "notes: |\n  text\n\n  more"];

  test("any value reads back, and every other byte stays", () => {
    const edit = fc.oneof(
      fc.tuple(fc.constant("title"), fc.constantFrom(...spellings.title), words),
      fc.tuple(fc.constant("labels"), fc.constantFrom(...spellings.labels), fc.uniqueArray(words, { maxLength: 3 })),
    );
    fc.assert(
      fc.property(edit, fc.nat(3), fc.constantFrom("\n", "\r\n"), ([field, old, value], at, newline) => {
        const lines = (items) => items.map((item) => `${item}\n`.replaceAll("\n", newline)).join("");
        const before = lines(["---", ...(field === "title" ? [] : ["title: T"]), ...OTHERS.slice(0, old ? at : 3)]);
        const after = lines([...OTHERS.slice(old ? at : 3), "---", "Body"]);
        const edited = patchTask(before + lines(old ? [old] : []) + after, { [field]: value });
        expect(parseTask(edited, "f")).toMatchObject({ id: "1.10", [field]: value });
        expect([edited.slice(0, before.length), edited.slice(-after.length)]).toEqual([before, after]);
        expect(edited.replaceAll(newline, "")).not.toMatch(/[\r\n]/);
      }),
      { ...SEEDED, numRuns: 600 },
    );
  });

  test("a title typed without quotes is read whole or refused with its line", () => {
    fc.assert(
      fc.property(words, (rest) => {
        const title = `Fix ${rest}`;
        try {
          expect(parseTask(file("T1", `title: ${title}`), "f").title).toBe(title);
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          expect(error.problems[0]).toMatchObject({ code: "invalid-yaml", line: 3 });
        }
      }),
      SEEDED,
    );
  });

  test("ids order by segment", () => {
    const segments = fc.array(fc.nat(1200), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(segments, segments, (a, b) => {
        const differs = a.findIndex((number, at) => number !== b[at]);
        const first = differs < 0 ? a.length < b.length : a[differs] < (b[differs] ?? -1);
        expect(sortKey(`T${a.join(".")}`) < sortKey(`t${b.join(".")}`)).toBe(first);
      }),
      SEEDED,
    );
  });
});

test.each([
  ["## Acceptance\n```sh\na\n```\n## Notes\n```sh\nb\n```\n", "a"],
  ["## Acceptance criteria\r\n~~~bash\r\na\r\n~~~\r\n### More\r\n```\r\nb\r\n```", "a\nb"],
  ["## Acceptance\n1. Run\n   ```sh\n   a\n   ```\n```json\n{}\n```\n> ```sh\n> b\n> ```\n", "a"],
  ["## Acceptance\n```console\n$ a\noutput\n```\n", "a"],
  ["````md\n## Acceptance\n```sh\na\n```\n````\n", ""],
  ["## Acceptance\n```sh\n# only a comment\n```\n", ""],
])("the acceptance of %j is %j, and can be added to", (brief, script) => {
  expect(acceptanceScript(brief)).toBe(script);
  expect(acceptanceScript(addAcceptance(brief, ["echo '```'"]))).toMatch(/echo '```'$/);
});
