import { expect, test } from "vitest";
import { COMMIT, crew, HOLD, promptOf, release, script, work, written } from "../support/worker.ts";

test("a claim is refused for uncommitted files, the wrong branch and another's task; a blocker is not", async () => {
  const box = crew(["T1", "T2"]);
  script(
    box,
    "T1",
    `set +e; touch stray; git switch -qc side
    { team report; team report T2; } > "$WORK/out" 2>&1; team report --blocked --summary "No key"`,
    `git switch -q task/T1-do-t1; ${COMMIT}`,
  );
  await box.ok("dispatch", "T1");
  expect(await box.json("wait", "T1")).toMatchObject({ code: 1, task: { status: "blocked", reason: "No key" } });
  expect(await written(box, "T1", "out")).toMatch(/is on side, not on task.*uncommitted changes: stray.*may not act/s);

  await box.ok("rework", "T1", "The key is $(here)");
  expect(await promptOf(box, "T1", 2)).toMatch(
    /git log -p --first-parent refs\/team\/saved\/T1\/.*> The key is \$\(here\)/s,
  );
  await box.ok("wait", "T1");
});

test("a program that exits 0 has reported only with a new commit and a clean tree", async () => {
  const box = crew();
  script(box, "T1", "true", `${COMMIT}; touch stray`, "rm stray", "true");
  const detail = async (...command: string[]) => {
    await box.ok(...command);
    const { seat, task } = await box.json("wait", "T1");
    return `${task.status}: ${seat.detail}`;
  };
  expect(await detail("dispatch", "T1")).toMatch(/^wip: .*no new commit/);
  expect(await detail("resume")).toMatch(/^wip: .*uncommitted changes: stray/);
  expect(await detail("dispatch", "T1")).toMatch(/^review/);
  expect(await detail("rework", "T1", "More")).toMatch(/^wip: .*no new commit/);
});

test("a report that could only be stored is applied by the seat's runner", async () => {
  const box = crew();
  script(box, "T1", `${COMMIT}; ${HOLD}; team report --json > "$WORK/out"; sleep 600`);
  await box.ok("dispatch", "T1");
  box.git("switch", "-qc", "elsewhere");
  release(box, "T1");
  expect(JSON.parse(await written(box, "T1", "out"))).toMatchObject({ ok: true, applied: false });
  box.git("switch", "-q", "main");
  box.write({ [box.state("mail/dev/deferred/wake")]: "" });
  await expect.poll(() => box.read("docs/team/tasks/T1.md")).toContain("status: review");
});

test("a branch made elsewhere is reported as it is, and reworked on a branch of the task's own", async () => {
  const box = crew();
  const commit = box.branch("feature", { "a.txt": "a\n" });
  expect((await box.json("report", "T1")).problems[0].code).toBe("no-branch");
  expect(await box.json("report", "T1", "--branch", "feature")).toMatchObject({
    task: { status: "review", branch: "feature" },
    report: { commit },
  });
  expect((await box.json("rework", "T1")).problems[0].code).toBe("nothing-to-fix");
  await box.ok("rework", "T1", "Add a test");
  await box.ok("wait", "T1");
  expect([box.git("rev-parse", "feature"), box.git("rev-parse", "task/T1-do-t1^")]).toEqual([commit, commit]);
});

test("a guest gets its task and its rework by mail", async () => {
  const box = crew();
  await box.ok("board");
  box.write({ [box.state("guests/ana.json")]: "{}" });
  expect((await box.json("dispatch", "ana", "T1")).seat).toEqual({ name: "ana", worktree: null });
  box.branch("from-ana", { "a.txt": "a\n" });
  await box.ok("report", "T1", "--branch", "from-ana", { as: "ana" });
  await box.ok("rework", "T1", "Once more");
  const { messages } = await box.json("inbox", "--as", "ana");
  expect(messages).toMatchObject([
    { text: expect.stringContaining("# T1: Do T1") },
    { text: expect.stringContaining("Once more") },
  ]);
});

test("close is for work with no commits, and frees the seat", async () => {
  const box = crew(["T1", "T2"]);
  script(box, "T2", `echo notes > draft; echo ready > "$WORK/ready"; ${HOLD}`);
  await work(box, "T1");
  expect((await box.json("close", "T1", "--reason", "Moot")).problems[0].code).toBe("has-commits");
  await box.ok("dispatch", "T2");
  await written(box, "T2", "ready");
  const { task } = await box.json("close", "T2", "--reason", "Moot");
  expect(task).toMatchObject({ status: "done", doneBy: "close", reason: "Moot", finished: expect.any(String) });
  expect(box.git("branch", "--list", "task/T2*")).toBe("");
  expect(box.git("show", `${box.git("for-each-ref", "--format=%(refname)", "refs/team/saved")}:draft`)).toBe("notes");
  expect((await box.json("stop", "ops")).wasRunning).toBe(false);
});
