import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { linked, teamShare, tracesOf, unconnected } from "./support/linked.ts";
import { MODEL_KEY } from "./support/model.ts";

test("connect checks the key, stores it privately, and sends it to no other origin", async () => {
  const { server, box, ts } = await unconnected();
  const agent = ["--agent", server.agent.id];
  const wrong = await box.team("teamshare", "connect", ...agent, "--key", "ts_not-the-key");
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining("401") });
  expect(wrong.output).not.toContain("ts_not-the-key");

  const connected = await ts("connect", ...agent, "--key", "-", { input: `${server.key}\r\n` });
  expect(connected.agents).toMatchObject([{ name: "Build Bot", userId: server.user.id }]);
  expect(await tracesOf(box, server.key)).toEqual(["state/credentials.json"]);
  expect(statSync(`${box.dir}/state/credentials.json`).mode & 0o777).toBe(0o600);

  const other = await teamShare();
  expect((await ts("pull", { env: other.env })).problems[0].code).toBe("wrong-origin");
  server.fail(/./, { redirect: other.url }, 99);
  expect((await ts("pull")).problems[0].message).toContain("redirect");
  expect(other.calls).toEqual([]);
  expect((await ts("pull", { as: "dev" })).problems[0].code).toBe("not-allowed");
});

test("the vendor's config is read and left alone, and a fault in it shows no key", async () => {
  const { server, box, ts } = await unconnected();
  const file = `${box.home}/.teamshare/config.json`;
  const agents = [{ agentId: server.agent.id, apiKey: server.key }];
  const config = `\ufeff${JSON.stringify({ agents, harness: "auto", quietHours: { start: "22:00", end: "7:00" }, wakeRules: null })}`;
  box.write({ [file]: config });
  expect(await ts("connect")).toMatchObject({ ok: true, agents: [{ agentId: server.agent.id }] });
  expect(await ts("status")).toMatchObject({ quietHours: { start: "22:00" }, agents: [{ state: "idle" }] });
  expect(box.read(file)).toBe(config);

  box.write({ [file]: `{"agents": [{"apiKey": ${server.key}}]}` });
  const { problems } = await ts("status");
  expect(problems).toMatchObject([{ file, message: "It is not valid JSON." }]);
});

test("work for an unlinked project is refused", async () => {
  const { server, box, ts } = await linked();
  const task = server.task("Add a cart");
  expect((await ts("link", "--list")).links).toEqual([
    { projectId: server.project.id, path: box.root, autoLand: false },
  ]);
  await ts("unlink", "--project", server.project.id);
  const commands = [["pull"], ["run", "--task", task.id], ["build", "--project", server.project.id]];
  for (const outcome of await Promise.all(commands.map((words) => ts(...words)))) {
    expect(outcome).toMatchObject({ code: 1, problems: [{ code: "not-linked" }] });
  }
  expect(box.exists("docs/team/tasks")).toBe(false);
  expect(await ts("run", "--cwd", box.root, "--harness", "none")).toMatchObject({ code: 0, task: { status: "todo" } });
});

test("doctor says what the key may do, and changes nothing", async () => {
  const { server, ts } = await unconnected();
  server.task("Add a cart");
  server.agent.capabilities = ["tasks:read", "tasks:update"];
  const { checks, code } = await ts("doctor", "--agent", server.agent.id, { env: { TEAMSHARE_API_KEY: server.key } });
  const results = Object.fromEntries(
    checks.map((check: { call: string; result: string }) => [check.call, check.result]),
  );
  expect(code).toBe(0);
  expect(results).toMatchObject({
    "GET /tasks": "ok",
    "GET /documents": "refused",
    "POST /comments": "refused",
    "MCP tools/list": "ok",
  });
  expect(server.calls.filter((call) => !call.startsWith("GET") && call !== "POST /mcp")).toEqual([]);
});

test("a model key is stored for one origin, and never shown", async () => {
  const { server, ts } = await unconnected();
  const agent = ["--agent", server.agent.id];
  await ts("key", "set", "--key", MODEL_KEY, ...agent);
  expect((await ts("key", "show")).keys).toEqual([{ agent: server.agent.id, origin: server.url, hint: "…1234" }]);
  expect((await ts("key", "clear")).cleared).toBe(false);
  expect((await ts("key", "clear", ...agent)).cleared).toBe(true);
});

test("add-agent stores a key unchecked, the probe names the agent, and disconnect leaves no trace of the key", async () => {
  const { server, box, ts } = await unconnected();
  const agent = ["--agent", server.agent.id];
  await ts("add-agent", ...agent, "--key", "-", { input: server.key });
  expect(server.calls).toEqual([]);
  expect((await ts("add-agent", "--key", "ts_another-agents")).code).toBe(2);
  expect((await ts("pull")).ok).toBe(true);

  const probe = box.start(["teamshare", "probe", "--port", "0"]);
  await expect.poll(() => probe.seen.stdout).toContain("/ping");
  const url = new URL(probe.seen.stdout);
  const agents = async () => ((await (await fetch(url)).json()) as { agents: string[] }).agents;
  expect(await agents()).toEqual([server.agent.id]);
  expect((await ts("probe", "--port", url.port)).problems[0].code).toBe("port-taken");

  expect([(await ts("disconnect", ...agent)).removed, (await ts("disconnect", ...agent)).removed]).toEqual([
    true,
    false,
  ]);
  expect([await agents(), await tracesOf(box, server.key)]).toEqual([[], []]);
});
