import { readFileSync } from "node:fs";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Courier } from "../src/core/harness/courier.ts";
import type { Harness } from "../src/core/harness/harness.ts";
import { receiptsIn } from "../src/core/harness/inside/channel.ts";
import { openChannel } from "../src/core/harness/launch-channel.ts";
import { INBOX_POINTER as POINTER } from "../src/core/harness/mail-text.ts";
import { type AgentState, initialState } from "../src/core/harness/state.ts";
import { isListening, unreadMail } from "../src/core/mail/mailbox.ts";
import { send } from "../src/core/mail/send.ts";
import { launchOf } from "./support/launch.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

/** A courier for an agent that has a channel of its own, can be typed to, or both. */
function courierOf({ channel = false, typing = false, readsMailFromFile = false }) {
  const { launch } = launchOf({});
  const { project } = launch;
  openChannel(launch);
  const agent = { box: "" as string | undefined, sent: [] as string[], typed: [] as string[] };
  const harness = {
    delivery: channel ? { send: (_, text) => void agent.sent.push(text), patienceMs: 10_000 } : undefined,
    inputBox: typing ? () => agent.box : undefined,
    readsMailFromFile,
  } as Harness;
  const pane = { read: async () => "", title: async () => "", type: async (line) => void agent.typed.push(line) };
  const courier = new Courier({ ...launch, pid: 0, pane }, harness);
  onTestFinished(() => courier.stop());
  const idle: AgentState = { ...initialState(Date.now()), phase: "idle", turns: 1 };
  return {
    agent,
    courier,
    say: (text: string) => send(project, { to: "dev", text }),
    unread: () => unreadMail(project, "dev").map(({ text }) => text),
    listening: () => isListening(project, "dev"),
    step(state: Partial<AgentState> = {}, afterMs = 0) {
      vi.advanceTimersByTime(afterMs);
      return courier.step({ ...idle, ...state });
    },
  };
}

test("mail waits for the turn to end, goes in one batch, and stays until a turn has it", async () => {
  const { agent, courier, say, step, unread, listening } = courierOf({ channel: true });
  await say("One");
  await say("Two");
  await step({ phase: "working" });
  expect([agent.sent, listening()]).toEqual([[], false]);
  await step();
  await say("Three");
  await step();
  expect(agent.sent).toEqual([expect.stringMatching(/One[\s\S]*Two$/)]);
  expect(unread()).toEqual(["One", "Two", "Three"]);

  courier.confirm(receiptsIn(agent.sent[0]));
  expect(unread()).toEqual(["Three"]);
  await step();
  courier.confirm(receiptsIn(agent.sent[1]));
  await step();
  expect([unread(), listening()]).toEqual([[], true]);
});

test("mail that starts no turn is sent again, ever more slowly", async () => {
  const { agent, say, step } = courierOf({ channel: true });
  await say("One");
  const counts = [];
  for (const ms of [0, 9000, 2000, 19_000, 2000]) counts.push(await step({}, ms).then(() => agent.sent.length));
  expect(counts).toEqual([1, 1, 2, 2, 3]);
});

test("a long message is handed over as a file", async () => {
  const { agent, say, step } = courierOf({ channel: true });
  await say("word ".repeat(100_000));
  await step();
  expect(agent.sent[0].length).toBeLessThan(3000);
  expect(readFileSync(/all of it in (\S+)/.exec(agent.sent[0])?.[1] ?? "", "utf8")).toHaveLength(500_000);
});

test("a pointer is typed only into an idle agent's empty box, and once", async () => {
  const { agent, say, step, unread, listening } = courierOf({ typing: true });
  await say("$(reboot)");
  for (const phase of ["starting", "working", "dialog"] as const) await step({ phase });
  for (const box of ["a draft", POINTER, undefined]) {
    agent.box = box;
    await step();
  }
  expect([agent.typed, listening()]).toEqual([[], false]);

  agent.box = "";
  await step();
  await step({ turns: 2 }, 60_000);
  expect(agent.typed).toEqual([POINTER]);
  expect(unread()).toEqual(["$(reboot)"]);
});

test("a pointer to a file is confirmed for its whole batch, and for no later mail", async () => {
  const { agent, courier, say, step, unread } = courierOf({ typing: true, readsMailFromFile: true });
  await say("One");
  await say("Two");
  await step();
  await say("Three");
  expect(readFileSync(/are in (\S+)\. /.exec(agent.typed[0])?.[1] ?? "", "utf8")).toMatch(/One[\s\S]*Two$/);
  courier.confirm(receiptsIn(agent.typed[0]));
  expect(unread()).toEqual(["Three"]);
});

test("a lost Enter is pressed again", async () => {
  const { agent, say, step } = courierOf({ typing: true });
  await say("One");
  await step();
  agent.box = POINTER;
  await step({}, 6000);
  expect(agent.typed).toEqual([POINTER, ""]);
});

test.for([
  ["says that it is shut", { needsTyping: true }, 0],
  ["starts no turn", {}, 11_000],
] as const)("typing takes over when the CLI's channel %s", async ([, state, ms]) => {
  const { agent, say, step } = courierOf({ channel: true, typing: true });
  await say("One");
  await step();
  await step(state, ms);
  expect([agent.sent.length, agent.typed]).toEqual([1, [POINTER]]);
});
