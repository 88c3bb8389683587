import { expect, test } from "vitest";
import { clockAt } from "../support/clock.ts";
import { ask, isWaiting, MCP_HEADERS, overHttp, overStdio, serve, toolCall } from "../support/hub.ts";
import { closing, room } from "./room.ts";

test("agents over HTTP and stdio share one room with the CLI", async () => {
  const { box, agents } = await room(["ana --kind cursor", "bo"]);
  const [ana] = agents;
  const bo = await closing(overStdio(box, ["--as", "bo"]));
  expect(await ana.call("hub_whoami")).toMatchObject({ name: "ana", role: "member", unread: 0 });

  const waiting = bo.call("hub_wait");
  await expect.poll(() => isWaiting(box, "bo")).toBe(true);
  const text = 'Quotes ", $(date), ünïcode\nand /a/path';
  const sent = await ana.call("hub_send", { to: "Bo", text });
  expect(sent).toMatchObject({ to: "bo", waiting: true });
  expect((await waiting).messages).toMatchObject([{ id: sent.id, from: "ana", text }]);
  expect(await bo.texts()).toEqual([]);
  expect(await bo.texts("hub_inbox", { last: 5 })).toEqual([text]);

  expect(await bo.call("hub_send", { to: "ana", text: "Yes", reply_to: sent.id })).toMatchObject({ waiting: false });
  await box.ok("say", "ana", "From the CLI");
  expect(await ana.texts("hub_inbox", { peek: true })).toEqual(["Yes", "From the CLI"]);
  expect((await ana.call("hub_inbox")).messages[0].reply_to).toBe(sent.id);
  await expect.poll(async () => (await box.json("inbox", "--as", "ana")).messages).toEqual([]);

  const all = await ana.call("hub_send", { to: "all", text: "Lunch" });
  expect(all.sent.map(({ to }) => to)).toEqual(["owner", "pm", "dev", "bo"]);
  expect((await box.json("inbox", { as: "dev" })).messages).toMatchObject([{ from: "ana", text: "Lunch" }]);

  await ana.call("hub_status", { state: "working", text: "On the parser" });
  const { seats } = await bo.call("hub_team");
  expect(seats).toContainEqual(expect.objectContaining({ name: "ana", online: true, doing: "On the parser" }));
  await ana.call("hub_context_set", { key: "goal", text: "Ship" });
  expect((await box.ok("context", "goal")).stdout).toBe("Ship\n");
  expect((await bo.call("hub_context_get")).notes).toMatchObject([{ key: "goal", by: "ana" }]);

  expect((await ana.call("hub_send", { to: "boo", text: "x" })).problems[0].fix).toContain("bo");
  expect((await ana.call("hub_send", { to: "bo", message: "x" })).problems[0].fix).toContain("to, text, reply_to");
  expect(JSON.stringify((await ana.client.listTools()).tools).length).toBeLessThan(6000);
});

test("a question waits for its answer, and a circle of questions does not hang", async () => {
  const { box, agents } = await room(["ana", "bo", "cy"]);
  const [ana, bo, cy] = agents;
  const asking = ana.call("hub_ask", { to: "bo", text: "Green?" });
  const [question] = (await bo.call("hub_wait")).messages;
  await cy.call("hub_send", { to: "ana", text: "Unrelated" });
  await bo.call("hub_send", { to: "ana", text: "Yes", reply_to: question.id });
  expect((await asking).answer).toMatchObject({ from: "bo", text: "Yes" });
  expect(await ana.texts()).toEqual(["Unrelated"]);

  const [anas, bos] = await Promise.all([
    ana.call("hub_ask", { to: "bo", text: "You first?" }),
    bo.call("hub_ask", { to: "ana", text: "No, you?" }),
  ]);
  expect(anas).toMatchObject({ answer: null, messages: [{ text: "No, you?" }] });
  expect(bos).toMatchObject({ answer: null, messages: [{ text: "You first?" }] });
  await bo.call("hub_send", { to: "ana", text: "Fine", reply_to: bos.messages[0].id });
  expect((await ana.call("hub_wait")).messages).toMatchObject([{ text: "Fine", reply_to: anas.id }]);

  const first = ana.call("hub_ask", { to: "cy", text: "One" });
  await expect.poll(() => isWaiting(box, "ana")).toBe(true);
  expect(await cy.call("hub_ask", { to: "bo", text: "Two", timeout: 0 })).toMatchObject({ answer: null });
  await bo.call("hub_ask", { to: "ana", text: "Three", timeout: 0 });
  expect((await first).messages).toMatchObject([{ text: "Three" }]);
});

test("a lost response loses no message, and one that arrives is not seen twice", async () => {
  const { box, url, added, agents } = await room(["ana", "bo"]);
  const [ana, bo] = agents;
  const { token } = added[0];
  const tell = (text: string) => bo.call("hub_send", { to: "ana", text });

  // The server writes the whole response, and the client gets none of it.
  let losing = false;
  let hasStream = false;
  const lossy = async (input, init) => {
    const response = await fetch(input, init);
    hasStream ||= init.method === "GET";
    if (!losing || !init.body?.includes("hub_inbox")) return response;
    losing = false;
    throw new Error(`lost: ${await response.text()}`);
  };
  const unlucky = await closing(overHttp(url, token, { fetch: lossy }));
  await expect.poll(() => hasStream).toBe(true);
  await tell("One");
  losing = true;
  await expect(unlucky.call("hub_inbox")).rejects.toThrow("One");
  expect((await unlucky.call("hub_inbox")).messages).toMatchObject([{ text: "One", repeat: true }]);
  expect(await unlucky.texts()).toEqual([]);

  // A wait that is cancelled, and one whose client has gone, take nothing.
  const cancel = new AbortController();
  for (const leave of [() => cancel.abort(), () => unlucky.close()]) {
    const waiting = unlucky.call("hub_wait", {}, cancel.signal.aborted ? undefined : cancel.signal).catch(() => {});
    await expect.poll(() => isWaiting(box, "ana")).toBe(true);
    await Promise.all([leave(), waiting]);
    await expect.poll(() => isWaiting(box, "ana")).toBe(false);
  }

  // Of two waits at once, one has it.
  const both = new AbortController();
  const waits = [1, 2].map(() => ana.call("hub_wait", {}, both.signal));
  await tell("Two");
  expect((await Promise.race(waits)).messages).toMatchObject([{ text: "Two" }]);
  await tell("Three");
  const seen = (await Promise.all(waits)).flatMap(({ messages }) => messages.map(({ text }) => text));
  expect(seen.sort()).toEqual(["Three", "Two"]);
});

test("mail for a client that answers no ping stays unread and comes again, until it is acknowledged", async () => {
  const { box, url, server, added } = await room(["ana"]);
  const headers = { ...MCP_HEADERS, Authorization: `Bearer ${added[0].token}` };
  const post = async (body: string) => (await ask(`${url}/mcp`, "POST", headers, body)).body;
  const call = async (name: string, input: object = {}) =>
    JSON.parse(JSON.parse(await post(toolCall(name, input))).result.content[0].text);
  const { id } = (await box.json("say", "ana", "One")).message;
  const overtaking = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } };
  await post(JSON.stringify(overtaking));
  expect(await post(toolCall("hub_inbox"))).toBe("");

  // Whether this response arrives or not, the hub sees the same.
  expect((await call("hub_inbox")).messages).toMatchObject([{ id }]);
  expect((await call("hub_inbox")).messages).toEqual([]);
  expect((await box.json("inbox", "--as", "ana")).messages).toMatchObject([{ id }]);
  expect((await call("hub_whoami")).unread).toBe(0);
  expect((await call("hub_inbox", { last: 5 })).messages).toMatchObject([{ id }]);

  server.child.kill("SIGKILL");
  await server.done;
  Object.assign(box.env, clockAt(box, Date.now() + 45_000));
  await serve(box, "--host", "localhost");
  expect(await call("hub_wait")).toMatchObject({
    messages: [{ id, repeat: true }],
    note: expect.stringMatching("ack"),
  });
  const two = (await box.json("say", "ana", "Two")).message.id;
  expect((await call("hub_wait")).messages).toMatchObject([{ id: two }]);
  expect((await call("hub_wait", { ack: [id] })).messages).toMatchObject([{ id: two, repeat: true }]);
  await call("hub_send", { to: "owner", text: "Got it", reply_to: two });
  expect((await box.json("inbox", "--as", "ana")).messages).toEqual([]);
});

test("a connection that dies after the client has answered its first ping loses no message", async () => {
  const { box, url, added, agents } = await room(["ana"]);
  let written = false;
  const cutAfterOneEvent = async (input, init) => {
    const response = await fetch(input, init);
    if (!init.body?.includes("hub_inbox")) return response;
    let passed = false;
    const cut = new TransformStream({
      transform(text, out) {
        if (!passed) out.enqueue(`${text.split("\n\n")[0]}\n\n`);
        passed = true;
      },
      flush() {
        written = true;
      },
    });
    const body = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(cut);
    return new Response(body.pipeThrough(new TextEncoderStream()), response);
  };
  await box.ok("say", "ana", "One");
  const unlucky = await closing(overHttp(url, added[0].token, { fetch: cutAfterOneEvent }));
  await unlucky.call("hub_whoami");
  unlucky.call("hub_inbox").catch(() => {});
  await expect.poll(() => written).toBe(true);
  expect((await box.json("inbox", "--as", "ana")).messages).toMatchObject([{ text: "One" }]);
  expect((await agents[0].call("hub_inbox", { ack: [] })).messages).toMatchObject([{ text: "One", repeat: true }]);
  await expect.poll(async () => (await box.json("inbox", "--as", "ana")).messages).toEqual([]);
});

test("a client goes on after the server is killed and started again", async () => {
  const { box, server, agents } = await room(["ana"]);
  await box.ok("say", "ana", "Still here");
  server.child.kill("SIGKILL");
  await server.done;
  expect((await serve(box, "--host", "localhost")).url).toBe(server.url);
  await expect.poll(() => agents[0].texts().catch(String)).toEqual(["Still here"]);
});

test("piped requests get their answers, and the process ends with its input", async () => {
  const { box } = await room([]);
  await box.ok("say", "dev", "Hello");
  const input = `${toolCall("hub_inbox")}\n${toolCall("hub_ask", { to: "pm", text: "?" }).replace('"id":1', '"id":2')}\n`;
  expect((await box.ok("mcp", { as: "dev", input })).stdout).toContain("Hello");
  expect((await box.json("inbox", "--as", "dev")).messages).toEqual([]);
});

test("no message is lost or doubled while many agents send, wait, give up and come back", async () => {
  const { url, added, agents } = await room(["ana", "bo", "cy"]);
  const [ana, ...senders] = agents;
  const all = Array.from({ length: 60 }, (_, number) => String(number));
  const sending = senders.map(async (sender, at) => {
    for (const text of all.filter((_, number) => number % 2 === at)) await sender.call("hub_send", { to: "ana", text });
  });
  const seen: string[] = [];
  for (let round = 0; seen.length < all.length && round < 200; round++) {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), round % 2 === 0 ? round % 7 : 60_000);
    const { messages = [] } = await ana.call("hub_wait", { timeout: 20 }, giveUp.signal).catch(() => ({}));
    clearTimeout(timer);
    if (!giveUp.signal.aborted && messages.length === 0) break;
    seen.push(...messages.map(({ text }) => text));
  }
  await Promise.all(sending);
  expect(seen.sort()).toEqual(all.sort());
  expect(await (await closing(overHttp(url, added[0].token))).texts()).toEqual([]);
});
