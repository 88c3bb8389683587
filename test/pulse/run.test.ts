import { expect, test } from "vitest";
import { Forge } from "../support/forge.ts";
import { brief, type Sandbox } from "../support/sandbox.ts";
import { counted, gateRuns, landedOn, submit } from "../support/submit.ts";
import { COMMIT, crew, HOLD, promptOf, release, SCRIPTED, script, workFile } from "../support/worker.ts";

const GATES = { gates: [counted("test ! -e bad")] };
const ALONE = { ...GATES, agents: { dev: SCRIPTED } };

function tasks(fields: Record<string, object>) {
  const files = Object.entries(fields).map(([id, more]) => [
    `docs/team/tasks/${id}.md`,
    brief({ id, title: id, ...more }),
  ]);
  return Object.fromEntries(files);
}

function launches(box: Sandbox, id: string) {
  return box
    .read(workFile(box, id, "launches"))
    .trim()
    .split("\n").length;
}

test("run lands by dependency and priority, and returns a failure with its output", async () => {
  const files = tasks({ T1: { priority: "low" }, T2: { deps: ["T3"], priority: "urgent" }, T3: {} });
  const box = crew([], ALONE, files);
  script(box, "T3", `touch bad; ${COMMIT}`, `rm bad; ${COMMIT}`);
  expect((await box.ok("run", "--dry-run")).stdout).toBe(
    "Now\n  dispatch T3 on dev\n\nThen, as seats and dependencies allow\n  1. T1\n  2. T2\n",
  );
  expect(box.git("status", "--porcelain")).toBe("");

  const { stdout, stderr } = await box.ok("run");
  expect(landedOn(box)).toEqual(["T3", "T2", "T1"]);
  expect(stdout).toMatch(/^✓ Landed 3 tasks in .*: T3, T2, T1\. Nothing is left\.\n$/);
  expect(stderr).toMatch(/T3 is FAIL gate.*\n↩ T3 goes back \(1 of 3 rounds used\) to dev/);
  expect(await promptOf(box, "T3", 2)).toContain("test ! -e bad");
  expect(await box.json("run")).toMatchObject({ code: 0, done: true, landed: [] });
});

test("run lists what needs a person, most blocking first, once independent work has landed", async () => {
  const files = tasks({
    ...{ Crash: {}, Fail: {}, Hold: { scope: ["docs/**"] }, Mine: { agent: "owner" }, Plain: {} },
    ...{ X1: { deps: ["Hold"] }, X2: { deps: ["X1"] }, X3: { deps: ["Fail"] } },
  });
  const box = crew([], { ...ALONE, limits: { rework: 1, restarts: 1 } }, files);
  script(box, "Crash", "echo Out of luck; exit 3");
  script(box, "Fail", `touch bad; ${COMMIT}`);
  const { code, stdout, stderr } = await box.team("run", "--json");
  const { needs, landed } = JSON.parse(stdout);
  expect({ code, landed }).toEqual({ code: 1, landed: ["Plain"] });
  expect(stderr.match(/Hold is HOLD|(Crash|Fail) is blocked/g)).toHaveLength(3);
  expect(stderr).not.toContain("is dead");
  expect(needs).toMatchObject([
    { task: "Hold", kind: "hold", blocks: 2, next: expect.stringContaining("team approve Hold") },
    { task: "Fail", kind: "blocked", blocks: 1, message: expect.stringContaining("after 1 round") },
    { task: "Crash", kind: "blocked", message: expect.stringContaining("exited with code 3. Last line: Out of luck") },
    { task: "Mine", kind: "left" },
  ]);
  expect([launches(box, "Crash"), launches(box, "Fail")]).toEqual([2, 2]);
  expect((await box.json("inbox", "--as", "pm")).messages).toMatchObject([
    { text: expect.stringMatching(/Fail is blocked/) },
  ]);
});

test("Ctrl-C leaves the workers running, and a second run picks up", async () => {
  const box = crew(["T1"], GATES);
  script(box, "T1", `${HOLD}; ${COMMIT}`);
  const first = box.start(["run"]);
  await promptOf(box, "T1");
  expect((await box.json("run")).problems).toMatchObject([{ code: "already-running" }]);
  process.kill(-(first.child.pid as number), "SIGINT");
  expect(await first.done).toMatchObject({ code: 130, stdout: expect.stringContaining("The workers go on") });
  expect((await box.json("status")).seats[0]).toMatchObject({ state: "working", task: "T1" });
  release(box, "T1");
  await box.ok("run");
  expect([landedOn(box), launches(box, "T1")]).toEqual([["T1"], 1]);
});

test("one run of the gates lands all that waits, and a refusal is a need, not a loop", async () => {
  const box = crew([], GATES);
  for (const id of ["T1", "T2", "T3"]) await submit(box, id, { [`${id}.txt`]: id });
  await submit(box, "T4", { "README.md": "Theirs.\n" });
  box.write({ "README.md": "Mine.\n" });
  const { needs, landed } = await box.json("run");
  expect(landed).toEqual(["T1", "T2", "T3"]);
  expect(needs).toMatchObject([
    { kind: "refused", task: "T4", for: "owner", next: expect.stringContaining("git stash") },
  ]);
  // The batch, and the review of the task that could not join it.
  expect(gateRuns(box)).toBe(2);
  expect((await box.json("status")).needs).toEqual(needs);
  box.git("checkout", "README.md");
  expect(await box.json("run", "t4")).toMatchObject({ code: 0, landed: ["T4"] });
});

test("a seat that cannot start holds up no other, and a named task brings no others along", async () => {
  const box = crew(
    ["T1", "T2"],
    { ...GATES, agents: { broken: "pi", dev: SCRIPTED } },
    tasks({ T3: { deps: ["T2"] } }),
  );
  const { needs, landed, left } = await box.json("run", "T1", "T3");
  expect({ landed, left }).toEqual({ landed: ["T1"], left: ["T3"] });
  expect(needs).toMatchObject([
    { kind: "refused", seat: "broken", message: expect.stringContaining("pi is not on PATH") },
    { kind: "left", task: "T3", next: "team run T2 T3" },
  ]);
});

test("with land: pr, run ends by listing the open pull requests", async () => {
  const box = crew([], { ...GATES, land: "pr" });
  const forge = new Forge(box);
  await submit(box, "T1", { "one.txt": "1" });
  const { code, stdout } = await box.team("run");
  expect([code, stdout]).toEqual([1, expect.stringContaining(`pull request: ${forge.requests()[0].url}`)]);
  forge.merge();
  expect(await box.json("run")).toMatchObject({ code: 0, landed: ["T1"] });
});

test("on a terminal, run draws a table and clears it at the end", async () => {
  const box = crew(["T1"], GATES);
  script(box, "T1", `${HOLD}; ${COMMIT}`);
  const tmux = async (...args: string[]) =>
    (await box.spawn("tmux", ["-u", "-S", `${box.dir}/tty`, ...args]).done).stdout;
  await tmux("new-session", "-d", "-x", "100", "-y", "20", "team run; sleep 600");
  await expect.poll(() => tmux("capture-pane", "-p")).toMatch(/0 of 1 done.*\ndev +working .* T1 Do T1/);
  release(box, "T1");
  await expect.poll(() => tmux("capture-pane", "-p")).toContain("Nothing is left.");
  expect(await tmux("capture-pane", "-p")).not.toContain("of 1 done");
});
