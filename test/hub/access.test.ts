import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import {
  addGuest,
  ask,
  fakeCloudflared,
  isWaiting,
  MCP_HEADERS,
  overHttp,
  overStdio,
  serve,
  toolCall,
} from "../support/hub.ts";
import { project } from "../support/sandbox.ts";
import { crew, HOLD, script } from "../support/worker.ts";
import { closing, room } from "./room.ts";

const ANYONE = "worker member admin pm owner";
const MANAGERS = "admin pm owner";
const missing = { id: "T404" };

/** Each tool, a call that changes nothing, and who may make it. */
const TOOLS: [string, object, string][] = [
  ["hub_whoami", {}, ANYONE],
  ["hub_team", {}, ANYONE],
  ["hub_status", { state: "idle" }, ANYONE],
  ["hub_context_get", {}, ANYONE],
  ["hub_context_set", { key: "k", text: "" }, ANYONE],
  ["hub_inbox", {}, ANYONE],
  ["hub_send", { to: "nobody", text: "x" }, ANYONE],
  ["hub_wait", { timeout: 0 }, ANYONE],
  ["hub_ask", { to: "nobody", text: "x" }, ANYONE],
  ["hub_task_list", {}, ANYONE],
  ["hub_task_show", missing, ANYONE],
  ["hub_task_claim", missing, "member admin"],
  ["hub_task_note", { ...missing, text: "x" }, ANYONE],
  ["hub_task_report", missing, ANYONE],
  ["hub_task_create", { title: " ", accept: ["true"] }, MANAGERS],
  ["hub_task_dispatch", missing, MANAGERS],
  ["hub_task_review", missing, MANAGERS],
  ["hub_task_merge", missing, MANAGERS],
  ["hub_overview", {}, MANAGERS],
  ["hub_add_agent", { name: "pm" }, MANAGERS],
  ["hub_remove_agent", { name: "dev" }, MANAGERS],
  ["hub_set_role", { name: "dev", role: "admin" }, MANAGERS],
  ["hub_add_connection", { name: "x", url: "no" }, MANAGERS],
  ["hub_remove_connection", { name: "x" }, MANAGERS],
  ["hub_tunnel", {}, MANAGERS],
  ["hub_settings", {}, MANAGERS],
];

const EVERYONE = "nobody forged member admin owner cookie";

/** Each route, who gets past the door at the owner's listener, and who does at the tunnel's. */
const ROUTES: [string, string, string][] = [
  ["POST /mcp", "member admin owner", "member admin"],
  ["DELETE /mcp", "member admin owner", "member admin"],
  ["GET /join/CODE", EVERYONE, EVERYONE],
  ["GET /.well-known/oauth-protected-resource", EVERYONE, EVERYONE],
  ["GET /.well-known/oauth-protected-resource/mcp", EVERYONE, EVERYONE],
  ["GET /.well-known/oauth-authorization-server", EVERYONE, EVERYONE],
  ["POST /oauth/register", EVERYONE, EVERYONE],
  ["GET /oauth/authorize", EVERYONE, EVERYONE],
  ["POST /oauth/token", EVERYONE, EVERYONE],
  ["POST /oauth/revoke", EVERYONE, EVERYONE],
  ["GET /oauth/wait/none", EVERYONE, EVERYONE],
  ["GET /login/none", "cookie", ""],
  ["GET /", "owner cookie", ""],
];

const bearer = (token: string) => ({ Authorization: `Bearer ${token}` });
const cookieFrom = async (link: string) => (await ask(link)).headers["set-cookie"][0];

test("every route and tool admits just the roles that it should", async () => {
  const { box, server, url, added, agents } = await room(["ana", "boss --admin"]);
  const tunnel = fakeCloudflared(box);
  await box.ok("hub", "tunnel", "start");
  const credentials = {
    nobody: {},
    forged: bearer("0".repeat(48)),
    member: bearer(added[0].token),
    admin: bearer(added[1].token),
    owner: bearer(server.token),
    cookie: { Cookie: (await cookieFrom(server.link)).split(";")[0] },
  };
  for (const [route, ...admitted] of ROUTES) {
    const [method, path] = route.replace("/join/CODE", new URL(added[0].joinUrl).pathname).split(" ");
    const send = (base: string, headers: object) => {
      const accept = path.startsWith("/join") ? { Accept: "text/html" } : {};
      const body = method === "POST" ? toolCall("hub_whoami") : undefined;
      return ask(base + path, method, { ...MCP_HEADERS, ...accept, ...headers }, body);
    };
    for (const [at, [base, host]] of [[url], [tunnel.target(), { Host: tunnel.host }]].entries()) {
      const passed: string[] = [];
      for (const [role, headers] of Object.entries(credentials)) {
        const reply = await send(base as string, { ...(host as object), ...headers });
        if (reply.status !== 401 && !reply.body.includes("no-route")) passed.push(role);
        expect(reply.status, `${route} as ${role}`).toBeLessThan(500);
        expect(reply.headers).not.toHaveProperty("access-control-allow-origin");
      }
      expect(passed.join(" "), `${route} at listener ${at}`).toBe(admitted[at]);
      const rebound = { Host: "evil.example", Origin: "http://evil.example" };
      for (const foreign of [rebound, { Origin: "http://127.0.0.1:1" }, { Origin: "null" }]) {
        expect((await send(base as string, { ...credentials.owner, ...foreign })).status, route).toBe(403);
      }
    }
  }

  const [worker, pm, owner] = await Promise.all(
    ["dev", "pm", "owner"].map((seat) => closing(overStdio(box, [], { TEAM_SEAT: seat }))),
  );
  for (const [role, agent] of Object.entries({ worker, member: agents[0], admin: agents[1], pm, owner })) {
    const allowed = TOOLS.filter(([, , roles]) => roles.includes(role)).map(([name]) => name);
    expect(await agent.tools()).toEqual(allowed);
    for (const [name, input] of TOOLS) {
      const code = (await agent.call(name, input)).problems?.[0].code;
      expect(code === "not-allowed", `${name} as ${role}`).toBe(!allowed.includes(name));
      expect(code).not.toBe("internal");
    }
    const stdio = await agent.call("hub_add_connection", { name: "x", command: ["no-such-program"] });
    expect(stdio.problems[0].code).toBe(role === "owner" ? "not-installed" : "not-allowed");
  }
  const refused = [
    ["dev", "serve"],
    ["dev", "mcp --as ana"],
    ["pm", "mcp --as owner"],
    ["pm", "hub approve 1"],
    ["boss", "hub add mine --trusted"],
  ].map(async ([as, words]) => (await box.json(...words.split(" "), { as })).problems[0].code);
  expect(new Set(await Promise.all(refused))).toEqual(new Set(["not-allowed"]));
});

test("a link signs one browser in, for longer than the server runs, and no secret is stored", async () => {
  const box = project();
  box.write({ "xdg-open": '#!/bin/sh\necho "$1" > "$HOME/.o"; mv "$HOME/.o" "$HOME/opened"\n' }, box.bin);
  const first = await serve(box, "--port", "0", "--open");
  await expect.poll(() => box.exists(`${box.home}/opened`)).toBe(true);
  const link = box.read(`${box.home}/opened`).trim();
  await ask(link, "HEAD");
  const cookie = await cookieFrom(link);
  expect(cookie).toMatch(/HttpOnly; SameSite=Strict/);
  expect((await ask(link)).status).toBe(401);
  const session = { Cookie: cookie.split(";")[0] };
  const upgrade = { Connection: "Upgrade", Upgrade: "websocket" };
  expect((await ask(`${first.url}/api/x`, "POST", session)).status).toBe(403);
  expect((await ask(first.url, "GET", { ...upgrade, Origin: first.url })).status).toBe(401);
  expect((await ask(first.url, "GET", { ...upgrade, ...session, Origin: "http://evil.example" })).status).toBe(403);

  const guest = await addGuest(box, "ana");
  const files = readdirSync(box.state(), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ parentPath, name }) => name + readFileSync(join(parentPath, name), "utf8")).join();
  for (const secret of [first.token, first.link, session.Cookie, guest.token, guest.joinUrl]) {
    expect(stored).not.toContain(secret.slice(-48));
  }

  expect(await box.json("serve")).toMatchObject({ url: first.url, alreadyRunning: true });
  await box.ok("down");
  await first.done;
  await box.ok("hub", "settings", "--public-url", "https://team.example");
  expect((await box.json("serve", "--host", "0.0.0.0")).problems[0].code).toBe("bad-address");
  const second = await serve(box, "--host", "localhost");
  expect(second.url).toBe(first.url);
  expect((await ask(first.url, "GET", session)).status).toBe(200);
  expect((await ask(first.url, "GET", { ...session, Host: "team.example" })).status).toBe(200);
  expect((await ask(first.url, "GET", bearer(first.token))).status).toBe(401);
});

test("a join link mints tokens until it expires, and rotating or removing a seat revokes all", async () => {
  const { box, url, added, agents } = await room(["ana --kind codex"]);
  const works = async (token: string) =>
    (await ask(`${url}/mcp`, "POST", { ...MCP_HEADERS, ...bearer(token) }, toolCall("hub_whoami"))).status === 200;
  await box.ok("hub", "settings", "--name", "<img src=x>");
  const page = await ask(added[0].joinUrl, "GET", { Accept: "text/html" });
  expect(page.body).toMatch(/&lt;img src=x&gt;.*Copy<\/button>/s);
  expect(page.body).not.toContain("Bearer");
  const text = (await ask(added[0].joinUrl)).body;
  expect(text).toContain(`[mcp_servers.team]\nurl = "${url}/mcp"`);
  const minted = /Bearer (\w+)/.exec(text)?.[1] ?? "";
  expect(minted).not.toBe(added[0].token);
  expect(await works(minted)).toBe(true);

  // A wait that began before the rotation ends with it.
  const waiting = agents[0].call("hub_wait");
  await expect.poll(() => isWaiting(box, "ana")).toBe(true);
  const rotated = await box.json("hub", "rotate", "ana");
  expect((await waiting).problems[0].code).toBe("no-token");
  expect(await Promise.all([minted, added[0].token, rotated.token].map(works))).toEqual([false, false, true]);
  expect((await ask(added[0].joinUrl)).status).toBe(404);

  expect((await ask(rotated.joinUrl)).status).toBe(200);
  const [code] = readdirSync(box.state("secrets/join")).map((name) => box.state("secrets/join", name));
  box.write({ [code]: JSON.stringify({ ...JSON.parse(box.read(code)), expires: Date.now() }) });
  expect((await ask(rotated.joinUrl)).status).toBe(404);

  expect((await addGuest(box, "Ana")).problems[0].code).toBe("name-taken");
  const stream = await fetch(`${url}/mcp`, { headers: { ...MCP_HEADERS, ...bearer(rotated.token) } });
  const late = [await closing(overHttp(url, rotated.token)), await closing(overStdio(box, ["--as", "ana"]))];
  const waits = late.map((agent) => agent.call("hub_wait").catch((error) => error));
  await expect.poll(() => readdirSync(box.state("mail/ana/listening"))).toHaveLength(2);
  await box.ok("hub", "remove", "ana");
  expect(await Promise.all(waits)).toMatchObject([
    { problems: [{ code: "no-token" }] },
    { message: expect.stringContaining("closed") },
  ]);
  await stream.text();
  await addGuest(box, "ana");
  expect(await works(rotated.token)).toBe(false);
});

test("bodies and rates have limits, and a flood of strangers keeps no seat out", async () => {
  const { url, added, agents } = await room(["ana"]);
  const declared = { ...MCP_HEADERS, ...bearer(added[0].token), "Content-Length": 5 * 2 ** 20 };
  expect((await ask(`${url}/mcp`, "POST", declared)).status).toBe(413);
  const chunked = { "Transfer-Encoding": "chunked" };
  expect((await ask(`${url}/oauth/register`, "POST", chunked, "x".repeat(66_000))).status).toBe(413);
  expect((await ask(`${url}/mcp`, "POST", { ...MCP_HEADERS, ...bearer(added[0].token) }, "{")).status).toBe(400);
  const long = await agents[0].call("hub_send", { to: "pm", text: "x".repeat(2 ** 20 + 1) });
  expect(long.problems[0].code).toBe("too-large");

  // Counts start afresh each minute, so a slow machine may need more than one round.
  const flood = () => Promise.all(Array.from({ length: 151 }, async () => (await ask(`${url}/mcp`)).status));
  await expect.poll(flood).toContain(429);
  expect(await agents[0].call("hub_whoami")).toMatchObject({ name: "ana" });
});

test("serve --sign-out ends every browser's session, with its open sockets and the links not yet used", async () => {
  const box = crew();
  script(box, "T1", HOLD);
  await box.ok("dispatch", "dev", "T1");
  const { url, link, token } = await serve(box);
  const unused = (await serve(box)).link;
  const session = { Cookie: (await cookieFrom(link)).split(";")[0], Origin: url };
  const open = async (path: string, headers: object) => {
    const socket = new WebSocket(url.replace("http", "ws") + path, { headers });
    onTestFinished(() => socket.terminate());
    await once(socket, "open");
    return socket;
  };
  const sockets = await Promise.all([
    open("/api/live", session),
    open("/api/terminal?seat=dev", session),
    open("/api/live", bearer(token)),
  ]);
  // Any project's board reaches all the others, so it does not matter where this is run.
  const other = project();
  other.env.TEAM_HOME = box.env.TEAM_HOME;
  await other.ok("serve", "--sign-out");
  const { OPEN, CLOSED } = WebSocket;
  await expect.poll(() => sockets.map(({ readyState }) => readyState)).toEqual([CLOSED, CLOSED, OPEN]);
  expect((await ask(url, "GET", session)).status).toBe(401);
  expect((await ask(unused)).status).toBe(401);
});

// macOS has no loopback address but the first, unless one is added.
test.skipIf(process.platform !== "linux")("serve --host adds one address, with the same checks", async () => {
  const box = project();
  const { url, token, otherLinks } = await serve(box, "--port", "0", "--host", "127.0.0.2");
  const second = url.replace("127.0.0.1", "127.0.0.2");
  expect(otherLinks).toEqual([expect.stringContaining(`${second}/login/`)]);
  const session = { Cookie: (await cookieFrom(otherLinks[0])).split(";")[0], Origin: second };
  const say = (headers: object) =>
    ask(`${second}/api/projects/home/actions/say`, "POST", headers, '{"to": "pm", "text": "Hi"}');
  const answers = await Promise.all([session, {}, { ...session, Origin: "http://127.0.0.3" }].map(say));
  expect(answers.map(({ status }) => status)).toEqual([200, 401, 403]);
  const socket = new WebSocket(`${second.replace("http", "ws")}/api/live`, { headers: session });
  await once(socket, "open");
  socket.terminate();
  expect((await ask(url, "GET", bearer(token))).status).toBe(200);

  const { joinUrl, mcpUrl, token: seats } = await addGuest(box, "ana");
  expect([joinUrl, mcpUrl]).toEqual([expect.stringContaining(second), `${second}/mcp`]);
  expect(await (await closing(overHttp(second, seats))).call("hub_whoami")).toMatchObject({ name: "ana" });
  expect((await serve(box, "--host", "127.0.0.3")).problems[0].code).toBe("already-serving");
});
