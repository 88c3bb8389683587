import { acknowledgedMail, isListening, type Message, unreadMail } from "#core/mail/mailbox.ts";
import type { Project } from "#core/project/project.ts";
import { requireSeat } from "#core/project/seats.ts";
import { describeAttachment } from "./attachments.ts";
import type { ChatMessage, Conversation } from "./contract.ts";

/** For each mailbox and sender, the ids of archived mail that is from someone else. That never changes. */
const fromOthers = new Map<string, Set<string>>();

/** At least the newest `limit` messages from one seat to another. */
function mailBetween(project: Project, from: string, to: string, limit: number): ChatMessage[] {
  const shown = ({ attachments = [], ...message }: Message, delivery: ChatMessage["delivery"]): ChatMessage => ({
    ...message,
    delivery,
    files: attachments.map((path) => describeAttachment(project, path)),
  });
  const pending = isListening(project, to) ? "sent" : "waiting";
  // Unread mail is listed first: one that is acknowledged meanwhile then shows in both, and never in neither.
  const unread = unreadMail(project, to).filter((message) => message.from === from);
  const found = new Map(unread.map((message) => [message.id, shown(message, pending)]));
  const key = [project.id, from, to].join("/");
  const skip = fromOthers.get(key) ?? new Set();
  fromOthers.set(key, skip);
  for (const message of acknowledgedMail(project, to, skip)) {
    if (message.from === from) found.set(message.id, shown(message, "delivered"));
    else skip.add(message.id);
    if (found.size >= unread.length + limit) break;
  }
  return [...found.values()];
}

export function chatView(project: Project, of: string): Conversation {
  const [name = "", count] = of.split(":");
  const seat = requireSeat(project, name);
  const limit = Number(count) || 100;
  const messages = [
    ...mailBetween(project, seat, "owner", limit + 1),
    ...mailBetween(project, "owner", seat, limit + 1),
  ];
  messages.sort((a, b) => (a.id < b.id ? -1 : 1));
  return { messages: messages.slice(-limit), more: messages.length > limit };
}
