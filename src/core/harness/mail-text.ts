import { readText, writeAtomic } from "#system/files.ts";
import { printable } from "#system/text.ts";
import { type Message, mailFolder } from "../mail/mailbox.ts";
import { replyAdvice } from "../mail/reply-advice.ts";
import type { Project } from "../project/project.ts";
import { receiptMark } from "./inside/channel.ts";

/** Every CLI's channel carries this much whole. */
const BATCH_BYTES = 20_000;

function bodyOf(project: Project, { id, to, text }: Message): string {
  if (Buffer.byteLength(text) <= BATCH_BYTES) return printable(text);
  const file = mailFolder(project, to, "long", `${id}.md`);
  writeAtomic(file, text);
  return `This message is long. Read all of it in ${file}\nIt begins:\n${printable(text.slice(0, 2000))}`;
}

function messageText(project: Project, message: Message): string {
  const { id, from, kind = "message", task, via, attachments = [] } = message;
  return [
    `${receiptMark(id)} ${kind} from ${from}${task ? ` about ${task}` : ""}${via ? `, by ${via}` : ""}:`,
    bodyOf(project, message),
    ...attachments.map((file) => `Attached: ${file}`),
    ...(kind === "question" ? [`Answer with: team say ${from} --reply-to ${id} "…"`] : []),
    ...replyAdvice(message),
  ].join("\n");
}

/** The oldest messages that fit in one prompt, and always one at least. */
export function batchOf(project: Project, messages: Message[]): { ids: string[]; text: string } {
  const ids: string[] = [];
  let text = "";
  for (const message of messages) {
    const longer = `${text}${text && "\n\n"}${messageText(project, message)}`;
    if (text && Buffer.byteLength(longer) > BATCH_BYTES) break;
    ids.push(message.id);
    text = longer;
  }
  return { ids, text };
}

/** One line to type, which says where these messages are. */
export interface Pointer {
  ids: string[];
  line: string;
}

export const INBOX_POINTER = "You have mail. Read it with: team inbox --ack";

export function inboxPointer(messages: Message[]): Pointer {
  return { ids: messages.map(({ id }) => id), line: INBOX_POINTER };
}

/** The line has the mark of the batch's first message, which stands for them all. */
export function filePointer(project: Project, seat: string, messages: Message[]): Pointer {
  const { ids, text } = batchOf(project, messages);
  const first = ids[0] as string;
  const file = mailFolder(project, seat, "long", `batch-${first}.md`);
  if (readText(file) !== text) writeAtomic(file, text);
  return { ids, line: `${receiptMark(first)} Your instructions are in ${file}. Read that file, then follow them.` };
}
