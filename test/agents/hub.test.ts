import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { addGuest, isWaiting, overHttp, serve } from "../support/hub.ts";
import { project, type Sandbox } from "../support/sandbox.ts";
import { claude, codex, installCli } from "./support/clis.ts";
import { crewOf } from "./support/crew.ts";
import { ScriptedModel } from "./support/model.ts";
import { proxy } from "./support/proxy.ts";

const PROMPT = "Join the team";

/** Each client takes the snippet just as `hub add` prints it. */
const CLIENTS = [
  {
    cli: claude,
    kind: "claude-code",
    connect: (box: Sandbox, snippet: string) => box.spawn("bash", ["-c", snippet]).done,
    args: ["-p", PROMPT, "--allowedTools", "mcp__team"],
  },
  {
    cli: codex,
    kind: "codex",
    connect: (box: Sandbox, snippet: string) => {
      const config = `${box.home}/.codex/config.toml`;
      box.write({ [config]: `${box.read(config)}\n${snippet}\n` });
    },
    args: ["exec", "--model", codex.model.requested, PROMPT],
  },
];

async function teammate(box: Sandbox, url: string) {
  const agent = await overHttp(url, (await addGuest(box, "mate")).token);
  onTestFinished(() => agent.close());
  return agent;
}

test.for(CLIENTS)("$kind joins with its snippet, talks, and claims a task", async ({ cli, kind, connect, args }) => {
  const model = await new ScriptedModel().start();
  const box = project();
  // Codex wants a tool's server in a field of its own, which the scripted model's server does not know.
  const response = (body: string) => body.replaceAll('"name":"mcp__team__', '"namespace":"mcp__team","name":"');
  installCli(box, cli, cli === codex ? await proxy(model.url, { response }) : model.url);
  await box.ok("task", "--title", "Polish the brass");
  const mate = await teammate(box, (await serve(box)).url);
  await connect(box, (await addGuest(box, "real", "--kind", kind)).snippet.text);

  const hub = (name: string, input: object = {}) => ({ name: `mcp__team__${name}`, arguments: input });
  const unread = async () => (await box.json("inbox", "--as", "real")).messages;
  model.on(
    PROMPT,
    hub("hub_whoami"),
    hub("hub_wait"),
    async () => {
      // Claude Code answers the ping behind the message. Codex stops reading before it, so its model gives the receipt.
      if (cli === claude) await expect.poll(unread).toEqual([]);
      return hub("hub_send", { to: "mate", text: "They pass" });
    },
    hub("hub_inbox"),
    async () => hub("hub_inbox", { ack: (await unread()).map(({ id }) => id) }),
    hub("hub_task_claim", { id: "T1" }),
  );
  const run = box.spawn(`${box.bin}/${cli.name}`, args);
  onTestFailed(() => console.error(run.seen));
  await expect.poll(() => isWaiting(box, "real")).toBe(true);
  expect((await mate.call("hub_ask", { to: "real", text: "Do the tests pass?" })).answer.text).toBe("They pass");
  expect((await run.done).code).toBe(0);
  expect(model.heard("Do the tests pass?")).toBe(1);
  expect(await unread()).toEqual([]);
  expect(model.heard("# T1: Polish the brass")).toBe(1);
  expect((await box.json("show", "T1")).task).toMatchObject({ status: "wip", agent: "real" });
});

test("hub_send wakes an idle agent in its window", async () => {
  const { box, dispatch, hears } = await crewOf(claude);
  const mate = await teammate(box, (await serve(box)).url);
  await dispatch("Rest a while.");
  await hears("Rest a while");
  expect(await mate.call("hub_send", { to: "dev", text: "Wake up" })).toMatchObject({ waiting: true });
  await hears("Wake up");
});
