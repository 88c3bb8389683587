import { expect, test } from "vitest";
import { project } from "../support/sandbox.ts";
import { counted, gateRuns, submit, verdictOf } from "../support/submit.ts";

const IGNORED = { ".gitignore": "deps\nout\n.env\n" };

test("nothing that one candidate leaves can make the next one pass, and setup stays warm", async () => {
  const setup = {
    run: "echo >> ~/setups; mkdir -p deps/.cache; cp lock deps/lib; touch deps/.cache/hit",
    inputs: ["lock"],
  };
  const box = project({ setup }, { ...IGNORED, lock: "one\n" });
  const litter = "touch out stray deps/extra; echo x > README.md; git update-index --assume-unchanged README.md";
  const pristine = "test ! -e out -a ! -e stray -a ! -e deps/extra\ngrep project README.md\ncmp lock deps/lib";
  const steps: [string, object, string, number][] = [
    ["T1", { a: "" }, litter, 1],
    ["T2", { b: "" }, `${pristine}\ntest ! -e deps/.cache\necho poison > deps/lib`, 1],
    ["T3", { c: "" }, pristine, 2],
    ["T4", { lock: "two\n" }, pristine, 3],
  ];
  for (const [id, files, accept, setups] of steps) {
    await submit(box, id, files, { accept });
    expect([id, await verdictOf(box, id), box.read(`${box.home}/setups`).length]).toEqual([id, "PASS", setups]);
  }
});

test("gates see only what was committed, have no input, and cannot touch the owner's repository", async () => {
  const gate =
    'test -z "$(cat)" -a ! -e .env -a ! -e .team -a -z "$TEAM_SEAT$NO_COLOR$FORCE_COLOR$(git status --porcelain)"';
  const box = project({ setup: "git config core.hooksPath .husky && git tag made", gates: [gate] }, IGNORED);
  box.write({ ".env": "A=1", "README.md": "Not committed" });
  await submit(box, "T1", { a: "" }, { accept: "grep project README.md" });
  const config = box.read(".git/config");
  await box.ok("review", "T1", { as: "pm", input: "typed" });
  expect([box.read(".git/config"), box.git("tag")]).toEqual([config, ""]);
});

test("listed files are copied, and their secrets, home paths and escape codes stay out of the ledger", async () => {
  const box = project({ copy: [".env"] }, IGNORED);
  box.write({ ".env": "DATABASE=hunter2-hunter2\n" });
  await submit(box, "T1", { a: "" }, { accept: 'cat .env; printf "\\033[31m$HOME/x $PWD/y $API_TOKEN"; false' });
  await box.team("review", "T1", { env: { API_TOKEN: "abcdef123456" } });
  expect(box.read("docs/team/reviews/T1.md")).toContain("DATABASE=[redacted]\n~/x ./y [redacted]\n");
});

test("a timeout ends the gate's whole tree, and an exit code of 124 is no timeout", async () => {
  const box = project({ gates: [{ run: "sh gate", timeout: "500ms" }] }, { gate: "" });
  await submit(box, "T1", { gate: "trap 'exit 0' TERM; (setsid sleep 600 &); sleep 600 & wait" });
  expect(await verdictOf(box, "T1")).toBe("FAIL timeout");
  expect(box.processes()).toEqual([]);
  box.configure({ gates: ["sh gate"] });
  await submit(box, "T1", { gate: "seq 2; echo 'not ok 1 - adds'; echo because; seq 5000; exit 124" });
  const { review } = await box.json("review", "T1");
  expect(review).toMatchObject({ reason: "gate", commands: [{ exitCode: 124 }] });
  expect(review.failure).toMatch(/5000[\s\S]*not ok 1 - adds\nbecause/);
  expect(box.read(review.log)).toMatch(/^1\n2\n[\s\S]*5000\n$/);
});

test("acceptance runs in one bash, command by command", async () => {
  const box = project();
  const accept =
    "# A comment\ncd sub\nword=a\\\nb\ncat > file <<EOF\n$word\nEOF\nif true; then\n  grep ab file\nfi\nyes |\n  head -1";
  await submit(box, "T1", { "sub/a": "" }, { accept });
  const { review } = await box.json("review", "T1");
  expect(review.commands.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0, 141]);
  expect(review.failure).toContain("closed pipe");
  await box.ok("set", "T1", "--accept", "if true; then");
  expect(await verdictOf(box, "T1")).toBe("ERROR could-not-run");
});

test.each(["**Acceptance**", "Acceptance:", "##Acceptance", "### Acceptance criteria"])(
  "%s starts the acceptance",
  async (heading) => {
    const box = project();
    box.write({ "docs/team/tasks/T1.md": `---\nid: T1\ntitle: x\n---\n${heading}\n~~~bash\nfalse\n~~~\n` });
    await submit(box, "T1", { a: "" });
    expect(await verdictOf(box, "T1")).toBe("FAIL acceptance");
  },
);

test("evidence is reused until the tree or the commands change, and a slow gate waits for the landing", async () => {
  const box = project({ gates: [counted("true")] });
  await submit(box, "T1", { a: "" });
  const { review } = await box.json("review", "T1");
  expect(review.verdict).toBe("PASS");
  await box.ok("commit");
  await box.ok("review", "T1");
  expect(gateRuns(box)).toBe(1);
  expect((await box.json("show", "T1")).review.time).toBe(review.time);
  expect(box.read("docs/team/reviews/T1.md").match(/^## PASS/gm)).toHaveLength(1);
  await box.ok("set", "T1", "--accept", "test -e a");
  expect((await box.json("show", "T1")).review.stale).toBe(true);
  await box.ok("review", "T1");
  box.commit({ other: "" });
  await box.ok("review", "T1");
  expect(gateRuns(box)).toBe(3);

  box.configure({ gates: [counted("true"), { run: "test ! -e a", when: "land" }] });
  expect(await verdictOf(box, "T1")).toBe("PASS");
  expect((await box.json("merge", "T1")).rejected[0].reason).toBe("gate");
});

test("--dir is used and reused, but never a folder that is not ours", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { a: "" });
  box.write({ "../mine/notes": "Keep" });
  expect(await verdictOf(box, "T1", "--dir", "../mine")).toContain("not-our-folder");
  expect(await verdictOf(box, "T1", "--dir", "inside")).toContain("nested-checkout");
  for (let run = 0; run < 2; run++) expect(await verdictOf(box, "T1", "--dir", "../check")).toBe("PASS");
  expect([box.read("../mine/notes"), box.exists("../check/a")]).toEqual(["Keep", true]);
});

test("limits.gates holds across processes", async () => {
  const box = project({ gates: ["mkdir ~/busy && sleep 0.2 && rmdir ~/busy"] });
  const ids = ["T1", "T2", "T3"];
  for (const id of ids) await submit(box, id, { [id]: "" });
  expect(await Promise.all(ids.map((id) => verdictOf(box, id)))).toEqual(["PASS", "PASS", "PASS"]);
});

test("a review checkout gets its submodules", async () => {
  const library = project({}, { "lib.txt": "From the library\n" });
  const box = project({ gates: ["grep library vendor/lib.txt"] });
  box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor");
  box.git("commit", "-qm", "Add a submodule");
  await submit(box, "T1", { a: "" }, { accept: "echo spoiled > vendor/lib.txt" });
  await submit(box, "T2", { b: "" });
  expect([await verdictOf(box, "T1"), await verdictOf(box, "T2")]).toEqual(["PASS", "PASS"]);
});
