import { join } from "node:path";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { addGuest, ask, fakeCloudflared, overHttp } from "../support/hub.ts";
import { project } from "../support/sandbox.ts";
import { closing, room } from "./room.ts";

const ECHO = [process.execPath, join(import.meta.dirname, "echo-server.mjs")];

test("shared servers lend their tools and keep their keys, and one that fails breaks nothing else", async () => {
  const [{ box, agents }, other] = await Promise.all([room(["ana", "boss --admin"]), room(["relay"])]);
  const [ana, boss] = agents;
  let changes = 0;
  ana.client.setNotificationHandler(ToolListChangedNotificationSchema, () => void changes++);
  const headers = { Authorization: `Bearer ${other.added[0].token}` };
  await boss.call("hub_add_connection", { name: "far", url: `${other.url}/mcp`, headers });
  await box.ok("hub", "connect", "echo", "--env", "KEY=sesame-1234", "--", ...ECHO);
  await expect.poll(() => changes).toBeGreaterThan(0);

  await expect.poll(() => ana.tools()).toEqual(expect.arrayContaining(["far__hub_whoami", "echo__crash"]));
  const say = (await ana.tools()).find((name) => /^echo__say_back\w*$/.test(name)) ?? "";
  expect(await ana.call("far__hub_whoami")).toMatchObject({ name: "relay" });
  expect(await ana.call(say, { word: "hi" })).toEqual({ word: "hi", key: "[redacted]" });
  const shown = JSON.stringify([await ana.client.listTools(), await boss.call("hub_overview")]);
  for (const secret of ["sesame-1234", other.added[0].token]) expect(shown).not.toContain(secret);

  const hanging = ana.call("echo__hang");
  await other.box.ok("down");
  expect((await ana.call("far__hub_whoami")).problems[0].code).toBe("connection-failed");
  expect((await ana.call("hub_whoami")).ok).toBe(true);
  expect((await ana.call("echo__crash")).problems[0].code).toBe("connection-failed");
  expect((await hanging).ok).toBe(false);
  expect(await ana.call(say, { word: "again" })).toMatchObject({ word: "again" });

  // This one never answers at all.
  box.write({ [box.state("hub/connections/mute.json")]: JSON.stringify({ name: "mute", command: ["sleep", "600"] }) });
  await boss.call("hub_remove_connection", { name: "far" });
  expect((await ana.tools()).filter((name) => name.includes("__"))).toEqual([say, "echo__crash", "echo__hang"]);
  await box.ok("down");
  await expect.poll(() => box.processes()).toEqual([]);
});

test("a tunnel records its address, serves guests with no `team serve`, and leaves nothing running", async () => {
  const box = project();
  expect((await box.json("hub", "tunnel", "start")).problems[0].code).toBe("not-installed");
  box.write({ cloudflared: '#!/bin/sh\necho "Post https://api.trycloudflare.com/tunnel: no route" >&2\n' }, box.bin);
  expect((await box.json("hub", "tunnel", "start")).problems[0].message).toContain("no route");

  const { host, target } = fakeCloudflared(box);
  const started = await box.json("hub", "tunnel", "start");
  expect(started).toMatchObject({ running: true, url: `https://${host}` });
  const guest = await addGuest(box, "cloud", "--admin");
  expect(guest.joinUrl).toContain(`https://${host}/join/`);
  const text = await ask(target() + new URL(guest.joinUrl).pathname, "GET", { Host: host });
  expect(text.body).toContain(`URL: https://${host}/mcp`);

  process.kill(started.pid, "SIGKILL");
  await expect.poll(() => box.processes()).toEqual([]);
  expect((await box.json("hub", "tunnel", "status")).running).toBe(false);
  await box.ok("hub", "tunnel", "start");
  const agent = await closing(overHttp(target(), guest.token));
  expect(await agent.call("hub_tunnel", { action: "stop" })).toMatchObject({ running: false, changed: true });
  await expect.poll(() => box.processes()).toEqual([]);
});
