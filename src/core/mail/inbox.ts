import type { Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { requireSeat } from "../project/seats.ts";
import { acknowledge, type MailWait, type Message, unreadMail, waitForMail } from "./mailbox.ts";
import { closeQuestion, openQuestions } from "./send.ts";

/** The seat whose inbox is meant: the caller's own, unless they name another and may. */
export function inboxOwner(project: Project, named?: string): string {
  const seat = named ? requireSeat(project, named) : project.actor.name;
  if (seat !== project.actor.name) authorize(project, "actForOthers");
  return seat;
}

export async function readInbox(project: Project, seat: string, wait?: MailWait): Promise<Message[]> {
  return wait ? waitForMail(project, seat, wait) : unreadMail(project, seat);
}

/** Acknowledges messages, and closes the questions that they answer where the sender's sandbox could not. */
export function markRead(project: Project, seat: string, messages: Message[]): void {
  const answered = new Set(messages.map((message) => message.replyTo));
  for (const question of openQuestions(project, [seat]))
    if (answered.has(question.id)) closeQuestion(project, question);
  acknowledge(
    project,
    seat,
    messages.map((message) => message.id),
  );
}

/** As `markRead`, for those of the caller's own unread messages that have these ids. */
export function markReadById(project: Project, ids: string[]): void {
  const seat = project.actor.name;
  markRead(
    project,
    seat,
    unreadMail(project, seat).filter(({ id }) => ids.includes(id)),
  );
}
