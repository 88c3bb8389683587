import { z } from "zod";
import { goOnAfter } from "#core/crew/rework.ts";
import { markReadById } from "#core/mail/inbox.ts";
import { acknowledgedMail, type MailWait, type Message, unreadMail, waitForMail } from "#core/mail/mailbox.ts";
import { dueMail, isDue, offerNow, readOffers } from "#core/mail/offers.ts";
import { isSpoken, SPOKEN } from "#core/mail/reply-advice.ts";
import { answersTo, openQuestions, type Sent, send } from "#core/mail/send.ts";
import type { Project } from "#core/project/project.ts";
import { type Call, type HubTool, tool } from "./tool.ts";

/** Most clients give a call 60 seconds. */
const WAIT_SECONDS = 50;
const MOST_MESSAGES = 50;
const MOST_CHARACTERS = 40_000;

/** The poll only backs the watches up, and a hundred agents may be waiting. */
const POLL_MS = 5000;

const timeout = z.number().min(0).max(600).default(WAIT_SECONDS).describe("seconds");
const ack = z.array(z.string()).optional().describe("ids of the messages that you last got, or they may come again");

const REPEATS = "Skip a repeat if you have seen it. It comes until you pass its id to hub_wait or hub_inbox as ack.";

function shown(message: Message): object {
  const { id, from, text, time, kind, replyTo, task, via, attachments } = message;
  return {
    id,
    from,
    text,
    time,
    kind,
    reply_to: replyTo,
    task,
    via,
    attachments,
    hint: isSpoken(message) ? SPOKEN : undefined,
  };
}

/** As many as a client will show without cutting them off, and never none. */
function batchOf(messages: Message[]): Message[] {
  let size = 0;
  return messages.slice(0, MOST_MESSAGES).filter(({ text }, at) => {
    size += text.length;
    return at === 0 || size <= MOST_CHARACTERS;
  });
}

function handOver(call: Call, unread: Message[], peek = false): { messages: object[]; more?: number; note?: string } {
  const batch = batchOf(unread);
  const offers = readOffers(call.project);
  const repeats = batch.filter(({ id }) => offers[id]);
  if (!peek && batch.length > 0) call.hand(batch, repeats.length === batch.length);
  return {
    messages: batch.map((message) => ({ ...shown(message), repeat: repeats.includes(message) || undefined })),
    more: unread.length - batch.length || undefined,
    note: repeats.length > 0 ? REPEATS : undefined,
  };
}

/** A caller that says what it has got has not got the rest. */
function takeStock(project: Project, ids: string[] | undefined): void {
  if (!ids) return;
  markReadById(project, ids);
  offerNow(project, Object.keys(readOffers(project)));
}

/** Waits for unread mail that is not on its way in another response, and gives it to `take` in the same tick. */
async function receive<T>(call: Call, wait: MailWait, take: (messages: Message[]) => T): Promise<T> {
  const { project, handovers, signal } = call;
  const deadline = Date.now() + (wait.timeoutMs ?? 0);
  const seat = project.actor.name;
  const { matching = Boolean } = wait;
  while (true) {
    while (handovers.flying().length > 0) await Promise.all(handovers.flying().map(({ landed }) => landed));
    signal.throwIfAborted();
    const messages = dueMail(project, seat).filter(matching);
    if (messages.length > 0 || Date.now() >= deadline) return take(messages);
    await waitForMail(project, seat, {
      ...wait,
      read: dueMail,
      signal,
      timeoutMs: deadline - Date.now(),
      pollMs: POLL_MS,
    });
  }
}

function lastRead(project: Project, count: number): Message[] {
  const seat = project.actor.name;
  const offers = readOffers(project);
  const messages = unreadMail(project, seat)
    .filter(({ id }) => !isDue(offers[id]))
    .reverse();
  for (const message of acknowledgedMail(project, seat)) {
    if (messages.push(message) >= count) break;
  }
  return batchOf(messages.slice(0, count)).reverse();
}

function receipt(sent: Sent[]): object {
  const each = sent.map(({ message: { id, to }, delivery }) => ({ id, to, waiting: delivery === "delivered" }));
  return each.length === 1 ? { ...each[0] } : { sent: each };
}

/** The seats that these ones wait for an answer from, at any remove, and themselves. */
function awaitedBy(project: Project, seats: string[]): Set<string> {
  const questions = openQuestions(project);
  const awaited = new Set(seats);
  for (const seat of awaited) for (const { from, to } of questions) if (from === seat) awaited.add(to);
  return awaited;
}

async function ask(call: Call, to: string, text: string, seconds: number): Promise<object> {
  const { project } = call;
  const sent = await send(project, { to, text, question: true });
  const isAnswer = answersTo(sent);
  const recipients = sent.map(({ message }) => message.to);
  // A question from someone who must answer before we can be answered would leave everyone waiting.
  const closesCircle = ({ kind, from }: Message): boolean =>
    kind === "question" && awaitedBy(project, recipients).has(from);
  const matching = (message: Message): boolean => isAnswer(message) || closesCircle(message);
  return receive(call, { timeoutMs: seconds * 1000, matching, answersOnly: true }, (messages) => {
    const answer = messages.find(isAnswer);
    if (answer) return { ...receipt(sent), answer: handOver(call, [answer]).messages[0] };
    const first = messages.length > 0 ? "Answer these first: they are waiting for you. " : "";
    const note = `${first}Your question stays open, and hub_wait will bring its answer.`;
    return { ...receipt(sent), answer: null, ...handOver(call, messages), note };
  });
}

export const MAIL_TOOLS: HubTool[] = [
  tool("hub_inbox", {
    description: "Your unread messages, which then count as read.",
    input: {
      peek: z.boolean().optional().describe("leave them unread"),
      last: z.number().min(1).optional().describe("instead, show this many that you have read"),
      ack,
    },
    effect: "adds",
    run: (call, { peek, last, ack }) => {
      takeStock(call.project, ack);
      if (last) return { messages: lastRead(call.project, Math.min(last, MOST_MESSAGES)).map(shown) };
      return receive(call, {}, (messages) => handOver(call, messages, peek));
    },
  }),

  tool("hub_send", {
    description: "Message a seat. `waiting` in the result says that it was listening, and has the message now.",
    input: {
      to: z.string().describe('a seat, or "all"'),
      text: z.string(),
      reply_to: z.string().optional().describe("id of the message that this answers"),
    },
    effect: "adds",
    run: async ({ project }, { to, text, reply_to }) => {
      const sent = await send(project, { to, text, replyTo: reply_to || undefined });
      if (reply_to && readOffers(project)[reply_to]) markReadById(project, [reply_to]);
      for (const { message } of sent) await goOnAfter(project, message);
      return receipt(sent);
    },
  }),

  tool("hub_wait", {
    description: "Wait for a message and return it. Call it whenever you are free, and again if it returns none.",
    input: { timeout, ack },
    effect: "adds",
    run: (call, input) => {
      takeStock(call.project, input.ack);
      return receive(call, { timeoutMs: input.timeout * 1000 }, (messages) => handOver(call, messages));
    },
  }),

  tool("hub_ask", {
    description: "Ask a seat and wait for its answer. Returns early with their question if they are asking you.",
    input: { to: z.string(), text: z.string(), timeout },
    effect: "adds",
    run: (call, input) => ask(call, input.to, input.text, input.timeout),
  }),
];
