import { get } from "node:http";
import { expect, test } from "vitest";
import { TEAM } from "../support/sandbox.ts";
import { landedOn } from "../support/submit.ts";
import { COMMIT, HOLD, promptOf, release, script } from "../support/worker.ts";
import { linked, tracesOf, unconnected } from "./support/linked.ts";
import { HUMAN } from "./support/store.ts";

const clock = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
const recorder = '#!/bin/sh\necho "$(basename "$0") $*" >> "$HOME/calls"\n';

test("the bridge wakes on any event, holds work back by its rules, and works one task at a time", async () => {
  const { server, box, ts } = await linked({ autoLand: true, poll: "3600" });
  Object.assign(box.env, { TZ: "UTC", TS_CHAT_ECHO: "1" });
  await ts("config", "--quiet-hours", `${clock(-1)}-${clock(1)}`, "--wake-priorities", "high,urgent");
  const [one, two] = await Promise.all([ts("start"), ts("start")]);
  expect([one.bridge.pid, one.started !== two.started, one.bridge.port]).toEqual([two.bridge.pid, true, null]);
  await expect.poll(() => server.agents.sockets.size).toBe(1);

  const low = server.task("Low", { priority: "low" });
  const high = server.task("High", { priority: "high" });
  const urgent = server.task("Urgent", { priority: "urgent" });
  server.message("@Build Bot hello");
  server.comment({ taskId: low.id }, "@Build Bot and here");
  server.agents.emit("anything");
  await expect.poll(() => box.read(one.bridge.log)).toMatch(/quiet hours.*Pulled|Pulled.*quiet hours/s);
  expect([server.moves, server.messages.length]).toEqual([{}, 1]);

  script(box, "T3", `${HOLD}; ${COMMIT}`);
  await ts("config", "--quiet-hours", "off", "--poll", "0.2");
  await promptOf(box, "T3");
  expect([(await ts("status")).agents[0].state, high.status]).toEqual(["busy", "open"]);
  await ts("restart");
  release(box, "T3");
  await expect.poll(() => high.status).toBe("resolved");
  expect([landedOn(box), urgent.status, low.status]).toEqual([["T3", "T2"], "resolved", "open"]);
  expect([server.messages.length, server.said(low)]).toEqual([2, ["Received, Owner."]]);
  expect((await ts("stop")).stopped).toBe(true);
  expect(await tracesOf(box, server.key)).toEqual(["state/credentials.json"]);
});

test("a second run waits for the agent, and takes over a dead run's lock", async () => {
  const { server, box, ts } = await linked({ autoLand: true });
  const task = server.task("Add a cart");
  script(box, "T1", `${HOLD}; ${COMMIT}`);
  const first = box.start(["teamshare", "run"]);
  await promptOf(box, "T1");
  const second = box.start(["teamshare", "run", "--task", task.id]);
  await expect.poll(() => second.seen.stderr).toContain("is busy");
  first.child.kill("SIGKILL");
  release(box, "T1");
  expect([(await second.done).code, task.status, server.said(task).length]).toEqual([0, "resolved", 1]);
  expect((await ts("clear-lock")).cleared).toBe(false);
});

test("autostart writes a service with no key in it", async () => {
  const { box, ts } = await unconnected();
  const env = { LLM_API_KEY: "sk-dummy-key", TEAMSHARE_API_KEY: "ts_dummy", LLM_MODEL: 'a "50%" <model>' };
  expect((await ts("autostart", "on")).problems[0].code).toBe("not-installed");
  box.write(
    {
      systemctl: recorder,
      launchctl: recorder,
      "darwin.cjs": 'Object.defineProperty(process, "platform", { value: "darwin" });',
      "linux.cjs": 'Object.defineProperty(process, "platform", { value: "linux" });',
    },
    box.bin,
  );
  const expected = {
    linux: [`"${TEAM}" "teamshare" "daemon"`, 'a \\"50%%\\" <model>"'],
    darwin: ["<string>daemon</string>", "&#60;model&#62;"],
  };
  for (const [platform, pieces] of Object.entries(expected)) {
    const options = { env: { ...env, NODE_OPTIONS: `--require ${box.bin}/${platform}.cjs` } };
    const { file } = await ts("autostart", "on", options);
    for (const piece of pieces) expect(box.read(file)).toContain(piece);
    expect([file.startsWith(box.home), box.read(file).includes("dummy")]).toEqual([true, false]);
    await ts("autostart", "off", options);
    expect(box.exists(file)).toBe(false);
  }
  expect(box.read(`${box.home}/calls`)).toMatch(
    /systemctl --user enable --now.*disable --now.*launchctl bootstrap gui.*bootout/s,
  );
});

test.runIf(process.platform === "linux")("register turns the probe on, and a link is only a hint", async () => {
  const { server, box, ts } = await linked({ autoLand: true });
  box.write({ "xdg-mime": recorder }, box.bin);
  const { file } = await ts("register");
  expect(box.read(`${box.home}/calls`)).toContain("x-scheme-handler/teamshare");
  const { port } = (await ts("start", "--port", "0")).bridge;
  const ping = await fetch(`http://127.0.0.1:${port}/ping`);
  expect([await ping.json(), ping.headers.get("access-control-allow-origin")]).toMatchObject([
    { ok: true, agents: [server.agent.id] },
    "*",
  ]);
  const other = await fetch(`http://127.0.0.1:${port}/status`);
  expect([other.status, other.headers.get("access-control-allow-origin")]).toEqual([404, null]);
  const foreign = await new Promise((done) =>
    get({ host: "127.0.0.1", port, path: "/ping", headers: { host: "site.example" } }, (response) =>
      done(response.resume().statusCode),
    ),
  );
  expect(foreign).toBe(403);
  await ts("stop");

  const [ours, theirs] = [server.task("Add a cart"), server.task("Not ours", { assigneeId: HUMAN.id })];
  const link = (id: string) => `teamshare://agent/run?runToken=x&task=${id}`;
  const refusals = await Promise.all(["../agents", theirs.id, ours.id].map((id) => ts("serve", link(id))));
  expect(refusals.map(({ problems }) => problems[0].code)).toEqual(["bad-link", "not-ours", "not-confirmed"]);

  const launcher = /^Exec=(\S+) %u$/m.exec(box.read(file))?.[1] as string;
  const tmux = (...args: string[]) => box.spawn("tmux", ["-S", `${box.dir}/terminal`, ...args]).done;
  await tmux("new-session", "-d", launcher, link(ours.id));
  await expect.poll(async () => (await tmux("capture-pane", "-p")).stdout).toContain("Add a cart");
  expect(ours.status).toBe("open");
  await tmux("send-keys", "y");
  await expect.poll(() => ours.status).toBe("resolved");
});
