import { expect, test } from "vitest";
import { brief } from "../support/sandbox.ts";
import { landedOn } from "../support/submit.ts";
import { promptOf, work } from "../support/worker.ts";
import { linked, unconnected } from "./support/linked.ts";
import { HUMAN } from "./support/store.ts";

test("merge lands no task that is closed or reassigned there, nor one that it cannot ask about", async () => {
  const { server, box, ts } = await linked({ autoLand: true });
  const [closed, taken] = [server.task("Closed"), server.task("Taken"), server.task("Wanted")];
  await ts("pull");
  for (const id of ["T1", "T2", "T3"]) await box.ok("report", id, "--branch", box.branch(id, { [id]: "Work.\n" }));
  server.fail(/GET \/tasks\/:id$/, { redirect: server.url }, 2);
  expect((await box.json("merge", "T3")).problems).toMatchObject([
    { message: expect.stringContaining("still wanted") },
  ]);
  server.recover();

  server.edit(closed, { status: "closed" });
  server.edit(taken, { assigneeId: HUMAN.id });
  expect((await box.json("merge", "--all")).problems).toMatchObject([
    { task: "T1", message: "T1 is dropped, since it was closed in TeamShare." },
    { task: "T2", message: "T2 is dropped, since it was reassigned in TeamShare." },
  ]);
  expect([landedOn(box), box.exists("T1")]).toEqual([["T3"], false]);

  await box.ok("set", "T1", "--status", "review");
  await box.ok("merge", "T1");
});

test("a run with a key that is stored nowhere lands no task that was closed while its gates ran", async () => {
  const gate = 'touch "$HOME/began"; until [ -e "$HOME/go" ]; do sleep 0.05; done';
  const { server, box, ts } = await unconnected({ gates: [gate] });
  const task = server.task("Add a cart");
  await ts("link", "--project", server.project.id, "--auto-land");
  const running = ts("run", "--agent", server.agent.id, "--key", server.key);
  await expect.poll(() => box.exists(`${box.home}/began`) && task.status).toBe("in_review");
  server.edit(task, { status: "closed" });
  box.write({ go: "" }, box.home);
  expect(await running).toMatchObject({ code: 1, task: { status: "dropped", reason: "closed in TeamShare" } });
  expect(landedOn(box)).toEqual([]);
});

test("dispatch gives the newest comments, and starts no task that is closed there", async () => {
  const { server, box, ts } = await linked();
  const [task, closed] = [server.task("Add a cart"), server.task("Add a till")];
  await ts("pull");
  server.comment({ taskId: task.id }, "Mind the rounding.");
  server.edit(closed, { status: "closed" });
  await box.ok("dispatch", "T1");
  expect(await promptOf(box, "T1")).toContain("Mind the rounding.");
  expect((await box.json("dispatch", "T2")).problems[0].message).toBe("T2 is dropped.");
});

test("a task that reconcile renumbers keeps its link, and the one with its old id is left alone", async () => {
  const { server, box, ts } = await linked();
  const [held, closed] = [server.task("Add a cart"), server.task("Add a till")];
  await ts("pull");
  await work(box, "T1");
  await box.team("review", "T1");
  await ts("pull");
  const theirs = ["T1", "T2"].map((id) => [`docs/team/tasks/${id}-theirs.md`, brief({ id, title: "Theirs" })]);
  box.branch("theirs", Object.fromEntries(theirs));
  await box.ok("commit");
  box.git("merge", "--no-edit", "theirs");
  await box.ok("reconcile");

  server.edit(closed, { status: "closed" });
  expect((await ts("pull")).repositories).toMatchObject([{ created: [], stopped: ["T4"], sent: 0 }]);
  await box.ok("approve", "T3", "--reason", "Read it.");
  await box.ok("merge", "T3");
  await ts("pull");
  expect([held.status, server.said(held).length]).toEqual(["resolved", 2]);
  const { tasks } = await box.json("board");
  expect(tasks.map(({ status }: { status: string }) => status)).toEqual(["todo", "todo", "done", "dropped"]);
});
