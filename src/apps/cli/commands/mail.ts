import type { Command } from "commander";
import { readContext, requireNote, writeContext } from "#core/mail/context.ts";
import { inboxOwner, markRead, readInbox } from "#core/mail/inbox.ts";
import type { Message } from "#core/mail/mailbox.ts";
import { replyAdvice } from "#core/mail/reply-advice.ts";
import { answersTo, openQuestions, type Sent, send } from "#core/mail/send.ts";
import type { Project } from "#core/project/project.ts";
import { reading, wantsJson } from "../action.ts";
import { seconds, textOf } from "../arguments.ts";
import { beginAttempt } from "../attempt.ts";
import { type Answer, changed, columns, indented, localTime, next, paint, printAnswer } from "../output.ts";
import { placedJson, placedText } from "../placed-text.ts";
import { stdoutDelivered } from "../stdout.ts";

interface WaitOptions {
  wait?: boolean;
  timeout?: number;
}

function messageText(message: Message, open: Message[] = []): string {
  const { id, from, time, kind, task, text, attachments = [] } = message;
  const about = [kind, task, localTime(time), id].filter(Boolean).join(" · ");
  const isOpen = open.some((question) => question.id === id);
  const advice = isOpen
    ? next(`Answer: team say ${from} --reply-to ${id} "…"`)
    : paint("dim", "  It has been answered.");
  const reply = kind === "question" ? [advice] : [];
  const body = [text, ...attachments.map((file) => `Attached: ${file}`)].join("\n");
  return [
    `${paint("bold", from)} ${paint("dim", about)}`,
    indented(body),
    ...reply,
    ...replyAdvice(message).map((line) => next(line)),
  ].join("\n");
}

function sentAnswer(sent: Sent[]): Answer {
  const lines = sent.map(({ message: { to, id }, delivery }) =>
    changed(delivery === "delivered" ? `Delivered to ${to} (${id}).` : `Waiting in the inbox of ${to} (${id}).`),
  );
  return { json: sent.length === 1 ? { ...sent[0] } : { sent }, text: lines.join("\n") };
}

async function say(project: Project, to: string, words: string[], options: { replyTo?: string }): Promise<Answer> {
  const { replyTo } = options;
  const text = await textOf(words);
  const sent = await send(project, { id: beginAttempt(project, text).id, to, text, replyTo });
  if (replyTo && !sent.some(({ message }) => message.kind === "answer")) {
    project.observer.notice(`${replyTo} is not an open question from ${to}, so this closes none.`);
  }
  const answer = sentAnswer(sent);
  const reply = sent.find(({ message }) => message.kind === "answer" && message.task);
  const placed = reply && (await (await import("#core/crew/rework.ts")).goOnAfter(project, reply.message));
  if (!placed) return answer;
  return {
    json: { ...answer.json, returned: placedJson(placed) },
    text: `${answer.text}\n${placedText(placed, "Returned")}`,
  };
}

async function ask(
  project: Project,
  to: string,
  words: string[],
  options: WaitOptions,
  command: Command,
): Promise<Answer | undefined> {
  const text = await textOf(words);
  const sent = await send(project, { id: beginAttempt(project, text).id, to, text, question: true });
  const answer = sentAnswer(sent);
  const later = next("The answer comes as a message. Wait for it: team inbox --wait --ack");
  if (!options.wait && options.timeout === undefined) return { ...answer, text: `${answer.text}\n${later}` };
  const seat = project.actor.name;
  const matching = answersTo(sent);
  const [reply] = await readInbox(project, seat, { timeoutMs: options.timeout, matching, answersOnly: true });
  if (!reply) return { ok: false, json: { ...answer.json, answer: null }, text: `No answer yet.\n${later}` };
  printAnswer({ json: { ...answer.json, answer: reply }, text: messageText(reply) }, wantsJson(command));
  if (await stdoutDelivered()) markRead(project, seat, [reply]);
  return undefined;
}

async function inbox(
  project: Project,
  options: WaitOptions & { as?: string; ack?: boolean },
  command: Command,
): Promise<undefined> {
  const seat = inboxOwner(project, options.as);
  const waits = options.wait || options.timeout !== undefined;
  const messages = await readInbox(project, seat, waits ? { timeoutMs: options.timeout } : undefined);
  const hint = options.ack ? [] : [next(`Mark them read: team inbox${options.as ? ` --as ${seat}` : ""} --ack`)];
  const text = (): string => {
    if (messages.length === 0) return `No mail for ${seat}.`;
    const open = messages.some(({ kind }) => kind === "question") ? openQuestions(project) : [];
    return [...messages.map((message) => messageText(message, open)), ...hint].join("\n");
  };
  printAnswer({ json: { messages }, text }, wantsJson(command));
  // Only what has really been written out counts as read.
  if (options.ack && (await stdoutDelivered())) markRead(project, seat, messages);
}

function getContext(project: Project, key: string | undefined): Answer {
  if (key === undefined) {
    const notes = readContext(project);
    const rows = notes.map((note) => [note.key, note.by, note.text]);
    return {
      json: { notes },
      text: columns(rows) || `No shared notes.\n${next('Add one: team context set goal "…"')}`,
    };
  }
  const note = requireNote(project, key);
  return { json: { note }, text: note.text };
}

async function setContext(project: Project, key: string, words: string[]): Promise<Answer> {
  const note = writeContext(project, key, await textOf(words));
  return { json: { note }, text: changed(`${note.text ? "Set" : "Removed"} the shared note ${note.key}.`) };
}

export function register(program: Command): void {
  program
    .command("say <seat> <text...>")
    .description("send a message to a seat, or to all")
    .option("--reply-to <id>", "the message that this answers")
    .action(reading(say));

  program
    .command("ask <seat> <text...>")
    .description("ask a question, which stays open until it is answered")
    .option("--wait", "wait for the answer")
    .option("--timeout <seconds>", "wait no longer than this", seconds)
    .action(reading(ask));

  program
    .command("inbox")
    .description("show unread messages")
    .option("--as <seat>", "read another seat's inbox")
    .option("--wait", "wait until there is one")
    .option("--timeout <seconds>", "wait no longer than this", seconds)
    .option("--ack", "mark the messages shown as read")
    .action(reading(inbox));

  const context = program.command("context").description("short notes that every seat shares");
  context.command("get [key]", { isDefault: true }).description("show one note, or all").action(reading(getContext));
  context.command("set <key> <text...>").description('write a note; "" removes it').action(reading(setContext));
}
