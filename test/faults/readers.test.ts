import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { addAcceptance } from "../../src/core/ledger/acceptance.ts";
import { parseTask, patchTask } from "../../src/core/ledger/task-file.ts";
import { netLosses } from "../../src/core/review/tamper/net-loss.ts";
import type { ProtectedChange } from "../../src/core/review/tamper/protected-changes.ts";
import { inertQuote, unquote } from "../../src/system/markdown.ts";
import { problemsOf } from "../../src/system/problems.ts";
import { brief, project } from "../support/sandbox.ts";

const SEEDED = { seed: 1, numRuns: 500 };
const PIECES = ["<!--", "-->", "<details>", "<?", "</b", "[a]: b", "```", "```verbatim", "`", "> ", "\\", "\n", "x"];
const anyText = fc.array(fc.constantFrom(...PIECES), { minLength: 1 }).map((pieces) => pieces.join(""));

test("quoted text is never HTML on a forge, and reads back unchanged", () => {
  const forge = new MarkdownIt({ html: true });
  const property = fc.property(anyText, (typed) => {
    const text = typed.replace(/ +$/gm, "").trim();
    const page = forge.render(`${inertQuote(text)}\n\n[a]`);
    expect(page).not.toMatch(/<(?!\/?(blockquote|p|pre|code|br)\b)/);
    expect(page).toMatch(/<p>\[a\]<\/p>\n$/);
    expect(unquote(inertQuote(text))).toBe(text);
  });
  fc.assert(property, SEEDED);
});

test("a note with an unclosed comment hides nothing after it", async () => {
  const box = project({}, { "docs/team/tasks/T1.md": brief({ id: "T1", title: "One" }) });
  await box.ok("note", "T1", "<!-- open\n<details>");
  expect(new MarkdownIt({ html: true }).render(box.read("docs/team/threads/T1.md"))).toContain("&lt;!-- open");
  expect((await box.json("show", "T1")).thread[0].text).toBe("<!-- open\n<details>");
});

test("lines typed into a thread are read as a note", async () => {
  const box = project({}, { "docs/team/tasks/T1.md": brief({ id: "T1", title: "One" }) });
  await box.ok("note", "T1", "First");
  box.write({ "docs/team/threads/T1.md": `${box.read("docs/team/threads/T1.md")}\nKeep the old name.\n` });
  await box.ok("note", "T1", "Last");
  const { thread } = await box.json("show", "T1");
  expect(thread).toMatchObject([{ text: "First" }, { from: "by-hand", text: "Keep the old name." }, { text: "Last" }]);
});

test("doctor names a hook whose first line the system cannot read", async () => {
  const box = project({}, { ".team/hooks/landing": "#!/bin/sh\r\ntrue\r\n" });
  expect((await box.team("doctor")).stdout).toContain(".team/hooks/landing has Windows line ends");
});

test("CR line ends and a fence around a brief are named as the cause", async () => {
  const fenced = `\`\`\`markdown\n${brief({ id: "T2", title: "Two" })}\`\`\`\n`;
  const oldMac = brief({ id: "T1", title: "One" }).replaceAll("\n", "\r");
  const box = project({}, { "docs/team/tasks/T1.md": oldMac, "docs/team/tasks/T2.md": fenced });
  expect((await box.json("board")).problems).toMatchObject([{ code: "line-ends" }, { code: "fenced" }]);
  expect((await box.json("task", "--file", "-", { input: fenced })).problems).toMatchObject([{ code: "fenced" }]);
  box.write({ ".team/config.yaml": "format: 1\rbase: main\r" });
  expect((await box.json("board")).problems).toMatchObject([{ code: "line-ends", file: ".team/config.yaml" }]);
});

test.each([
  ["CR line ends", Buffer.from("A=first-secret\rB=second-secret\r")],
  ["UTF-16", Buffer.from("\ufeffA=first-secret\r\nB=second-secret\r\n", "utf16le")],
])("the values of a .env file with %s stay out of the ledger", async (_, saved) => {
  const box = project({ copy: [".env"] }, { "docs/team/tasks/T1.md": brief({ id: "T1", title: "One" }) });
  box.write({ ".env": saved });
  await box.ok("note", "T1", "first-secret, second-secret");
  expect(box.read("docs/team/threads/T1.md")).toContain("[redacted], [redacted]");
});

test("nothing is added to a log that was saved as UTF-16", async () => {
  const box = project({}, { "docs/team/DECISIONS.md": Buffer.from("\ufeff## D1 · Tabs\n", "utf16le") });
  expect((await box.json("decide", "Spaces", "--why", "Habit")).problems).toMatchObject([{ code: "not-utf8" }]);
});

test("an edit to any front matter that can be read changes those fields alone", () => {
  const bits = [
    "deps:",
    "labels: ",
    " [",
    "]",
    "{",
    ", ",
    "\n",
    "\r\n",
    "  ",
    "- ",
    "a",
    " # c",
    ": ",
    '"',
    "|",
    "...",
  ];
  const yaml = fc.array(fc.constantFrom(...bits), { maxLength: 8 }).map((parts) => parts.join(""));
  const patch = { status: "blocked" as const, labels: ["a: b"] };
  const property = fc.property(yaml, (rest) => {
    const text = `---\nid: T1\ntitle: One${rest}\n---\n`;
    let fields: object;
    try {
      fields = parseTask(text, "T1.md");
    } catch (error) {
      expect(problemsOf(error)[0]?.code).not.toBe("internal");
      return;
    }
    expect(parseTask(patchTask(text, patch), "T1.md")).toEqual({ ...fields, ...patch });
  });
  fc.assert(property, { ...SEEDED, examples: [["\n..."]] });
});

test("an unclosed fence does not swallow a new acceptance command in silence", () => {
  expect(() => addAcceptance("```\nopen", ["make check"])).toThrow("never closed");
});

test("a test file that would take hours to count is held instead", () => {
  const change = { path: "a.test.js", oldText: "", newText: "/* ".repeat(600_000) } as ProtectedChange;
  expect(netLosses([change], 50)).toEqual(["the checks in a.test.js could not be counted"]);
});
