import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { snapshot } from "../support/snapshot.ts";
import { HOLD, promptOf, script, written } from "../support/worker.ts";
import { linked, tracesOf } from "./support/linked.ts";
import { HUMAN } from "./support/store.ts";

test("pull takes every page through faults, and a second pull changes nothing", async () => {
  const { server, box, ts } = await linked();
  for (let n = 1; n <= 105; n++) server.task(`Task ${n}`, { status: n > 103 ? "in_progress" : "open" });
  server.task("Not ours", { assigneeId: HUMAN.id });
  server.task("Finished", { status: "resolved" });
  server.fail(/GET \/tasks$/, "429", 2);
  server.fail(/subtasks/, "500");
  server.fail(/comments/, "html");
  server.fail(/documents/, "drop");
  const [pulled] = (await ts("pull")).repositories;
  expect(pulled.created).toHaveLength(105);
  expect(readdirSync(box.path("docs/team/tasks"))).toContain("T105-task-105.md");
  expect(server.mostAtOnce).toBeLessThanOrEqual(8);

  const before = snapshot(box.path("docs"));
  expect((await ts("pull")).repositories).toMatchObject([{ created: [], updated: [], sent: 0 }]);
  expect(snapshot(box.path("docs"))).toEqual(before);
  expect(server.calls.filter((call) => /^(POST|PATCH) \/(?!mcp)/.test(call))).toEqual([]);
});

test("a remote edit keeps what was added here, and outside material reaches the prompt but not git", async () => {
  const { server, box, ts } = await linked();
  const task = server.task("Add a cart", { description: `Use --key ${server.key}.`, checklistTotal: 1 });
  task.checklist = [{ id: "c1", title: "Looks right", done: true }];
  server.subtask(task, "Draw it", { parentId: server.subtask(task, "Design").id });
  server.comment({ taskId: task.id }, "Mind the rounding.", null);
  server.document("spec.txt", `The spec says blue.${"x".repeat(30_000)}`);
  await ts("pull");
  await box.ok("set", "T1", "--priority", "urgent", "--accept", "test -f T1.txt");
  const file = "docs/team/tasks/T1-add-a-cart.md";
  expect(box.read(file)).toContain("> - [ ] Design\n>   - [ ] Draw it");
  expect(box.read(file)).toContain("> - [x] Looks right");
  expect(await tracesOf(box, server.key)).toEqual(["state/credentials.json"]);

  box.write({ [file]: `${box.read(file)}\nThe PM's own words.\n`.replaceAll("\n", "\r\n") });
  server.edit(task, { title: "Add a basket", description: "It holds $& things." });
  expect((await ts("pull")).repositories[0].updated).toEqual(["T1"]);
  for (const kept of [
    "title: Add a basket",
    "priority: urgent",
    "> It holds $& things.",
    "test -f T1.txt",
    "The PM's own words.",
  ]) {
    expect(box.read(file)).toContain(`${kept}\r\n`);
  }
  expect(box.read(file)).not.toMatch(/Use --key|[^\r]\n/);

  await box.ok("dispatch", "T1");
  expect(await promptOf(box, "T1")).toMatch(/Deleted author.*Mind the rounding.*The spec says blue.*cut at 20000/s);
  expect((await tracesOf(box, "Mind the rounding")).filter((path) => path.startsWith("repo"))).toEqual([]);
});

test("a task that is reassigned stops with its work saved, and comes back when it is given back", async () => {
  const { server, box, ts } = await linked();
  const [task, closed] = [server.task("Add a cart"), server.task("Add a till")];
  script(box, "T1", `echo half > half.txt; echo $$ > "$WORK/pid"; ${HOLD}`);
  const running = box.start(["teamshare", "run", "--task", task.id, "--json"]);
  await written(box, "T1", "pid");
  await ts("pull");
  server.edit(task, { assigneeId: HUMAN.id });
  expect(JSON.parse((await running.done).stdout).task).toMatchObject({
    status: "dropped",
    reason: "reassigned in TeamShare",
  });
  const saved = box.git("for-each-ref", "--format=%(refname)", "refs/team/saved");
  expect(box.git("show", `${saved}:half.txt`)).toBe("half");

  server.edit(task, { assigneeId: server.user.id });
  server.edit(closed, { status: "closed" });
  expect((await ts("pull")).repositories).toMatchObject([{ created: [], updated: ["T1"], stopped: ["T2"] }]);
  expect([server.said(task), server.said(closed), closed.status]).toEqual([[], [], "closed"]);
});

test("where tasks cannot be listed, the inbox finds them, though a read empties it", async () => {
  const { server, ts } = await linked();
  const [task, other] = [server.task("Add a cart"), server.task("Not ours", { assigneeId: HUMAN.id })];
  server.inbox = [{ taskId: task.id }, { taskId: other.id }];
  server.hiddenTools = ["list_tasks"];
  server.fail(/GET \/tasks$/, "403", Number.POSITIVE_INFINITY);
  server.fail(/GET \/tasks\/:id$/, { redirect: server.url }, 2);
  expect((await ts("pull")).ok).toBe(false);
  expect([(await ts("pull")).repositories[0].created, server.inbox]).toEqual([["T1"], []]);
});
