import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { landedOn } from "../support/submit.ts";
import { COMMIT, promptOf, script, workFile } from "../support/worker.ts";
import { linked, tracesOf } from "./support/linked.ts";

test("an assignment becomes a landed commit and is resolved, with a question and subtasks on the way", async () => {
  const { server, box, ts } = await linked({ config: { gates: ["env; test -f README.md"] } });
  server.task("Tidy up", { priority: "low" });
  const task = server.task("Add a cart", { priority: "high" });
  server.task("Add a till", { priority: "high" });
  server.subtask(task, "Design");
  await ts("pull");
  await box.ok("set", "T2", "--accept", "grep -q blue answer.txt");
  script(
    box,
    "T2",
    `env > "$WORK/env"; team teamshare subtask add Write it; team teamshare subtask done 1
    team ask pm "Which colour?" --wait > answer.txt; ${COMMIT}`,
  );
  server.fail(/POST \/comments/, "drop");
  server.fail(/POST \/tasks\/:id\/subtasks/, "drop");
  server.fail(/PATCH \/tasks/, "drop");

  const running = box.start(["teamshare", "run", "--json"], {
    env: { TEAMSHARE_API_KEY: server.key, MINE: server.key },
  });
  await expect.poll(() => server.said(task)[0]).toMatch(/^\[question\] Which colour\?/);
  expect(task.status).toBe("in_progress");
  server.comment({ taskId: task.id }, "Make it red.", null);
  server.comment({ taskId: task.id }, "Make it blue.");
  const { code, stdout } = await running.done;

  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, task: { id: "T2", status: "done" }, waiting: 0 });
  expect(landedOn(box)).toEqual(["T2"]);
  expect(server.moves[task.id]).toEqual(["in_progress", "in_review", "resolved"]);
  expect(server.said(task)).toHaveLength(2);
  for (const fact of [box.git("rev-parse", "main"), "PASS", "test -f README.md", "grep -q blue"])
    expect(server.said(task)[1]).toContain(fact);
  expect(server.subtasks).toMatchObject([
    { title: "Design", done: true },
    { title: "Write it", done: false },
  ]);
  expect(box.read(workFile(box, "T2", "env"))).toContain("TEAM_TASK=T2");
  expect(await tracesOf(box, server.key)).toEqual(["state/credentials.json"]);

  server.edit(task, { status: "open" });
  expect((await ts("pull")).repositories[0].created).toEqual(["T4"]);
});

test("with no acceptance written here a task is held, and an outage, a kill and lost state double nothing", async () => {
  const { server, box, ts } = await linked();
  const task = server.task("Add a cart", { description: "## Acceptance\n```sh\ntouch $HOME/ran\n```" });
  expect(await ts("run")).toMatchObject({ code: 1, review: { verdict: "HOLD", reason: "remote" } });
  expect([task.status, box.exists(`${box.home}/ran`)]).toEqual(["in_review", false]);
  expect(server.said(task)).toEqual([expect.stringContaining("HOLD remote")]);

  await box.ok("note", "T1", "-", { as: "dev", input: `${"𝒳".repeat(5000)} ${server.key}` });
  await box.ok("note", "T1", "For our eyes only.");
  server.fail(/POST \/comments/, "hang");
  const killed = box.start(["teamshare", "pull"]);
  await expect.poll(() => server.said(task)).toHaveLength(2);
  killed.child.kill("SIGKILL");
  rmSync(box.state("teamshare"), { recursive: true });
  await ts("pull");
  expect(server.said(task)).toHaveLength(3);
  expect(server.said(task).join().match(/𝒳/gu)).toHaveLength(5000);

  await box.ok("approve", "T1", "--reason", "Read it.");
  await box.ok("merge", "T1");
  rmSync(box.state("teamshare"), { recursive: true });
  server.fail(/POST \/comments/, "500", 99);
  expect(await ts("pull")).toMatchObject({ code: 1, problems: [{ code: "teamshare-unavailable" }] });
  expect(task.status).toBe("in_review");
  server.recover();
  await ts("pull");
  expect([task.status, server.said(task).length]).toEqual(["resolved", 4]);
  expect(server.said(task).join()).not.toMatch(/ts_|our eyes/);
});

test("where REST does not admit the key, the MCP tools do the work", async () => {
  const { server, ts } = await linked({ autoLand: true });
  const task = server.task("Add a cart");
  server.subtask(task, "Design");
  server.fail(/ \/(?!mcp)/, "403", Number.POSITIVE_INFINITY);
  expect(await ts("run")).toMatchObject({ code: 0, task: { status: "done" }, problems: [] });
  expect([task.status, server.said(task).length]).toEqual(["resolved", 1]);
});

test("build keeps its order, asks when a task is stuck, and goes on with the reply", async () => {
  const { server, box, ts } = await linked({
    autoLand: true,
    config: { gates: ["! test -f bad"], limits: { rework: 0 } },
  });
  const queued = { readyForDev: true, assigneeId: null };
  const second = server.task("Second", { ...queued, sortOrder: 2, priority: "urgent" });
  const first = server.task("First", { ...queued, sortOrder: 1 });
  const build = ["build", "--project", server.project.id];
  expect((await ts(...build, "--dry-run")).queue).toMatchObject([
    { task: { title: "First" } },
    { task: { title: "Second" } },
  ]);

  script(box, "T1", `touch bad; ${COMMIT}`, `rm bad; ${COMMIT}`);
  expect(await ts(...build, "--on-fail", "stop")).toMatchObject({ code: 1, stoppedAt: { task: { id: first.id } } });
  expect(server.said(first)).toEqual([expect.stringMatching(/^\[question\].*FAIL gate/s)]);
  const running = box.start(["teamshare", ...build, "--blocked-wait", "1", "--no-report"]);
  await expect.poll(() => running.seen.stderr).toContain("waits for a person");
  expect(second.status).toBe("open");
  server.comment({ taskId: first.id }, "Delete the bad file.");

  expect((await running.done).code).toBe(0);
  expect(await promptOf(box, "T1", 2)).toContain("Delete the bad file.");
  expect(landedOn(box)).toEqual(["T1", "T2"]);
  expect([first.status, second.status, server.said(second)]).toEqual(["resolved", "resolved", []]);
});
