import { ifPermitted, removeFile, writeJson } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import { timestamp } from "#system/text.ts";
import type { Project } from "../project/project.ts";
import { AUTOMATION, requireSeat, roster } from "../project/seats.ts";
import {
  arrivedMessage,
  isHeld,
  isListening,
  type Message,
  mailFolder,
  mailSeats,
  post,
  readMessages,
} from "./mailbox.ts";
import { addToThread, checkText } from "./notes.ts";

export interface Draft extends Partial<Pick<Message, "id" | "replyTo" | "task" | "via" | "attachments">> {
  /** A seat, or `all`. */
  to: string;
  text: string;
  /** Stays open until it is answered, and goes into the thread of the sender's task. */
  question?: boolean;
}

export interface Sent {
  message: Message;
  /** `delivered` when the recipient was listening, else it is `waiting` in their inbox. */
  delivery: "delivered" | "waiting";
}

function questionFile(project: Project, { from, id }: Message): string {
  return mailFolder(project, from, "asked", `${id}.json`);
}

/** Questions that nobody has answered yet, oldest first. */
export function openQuestions(project: Project, askers: string[] = mailSeats(project)): Message[] {
  return askers
    .flatMap((seat) =>
      readMessages(project, mailFolder(project, seat, "asked")).map((asked) => ({ ...asked, from: seat })),
    )
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

export function closeQuestion(project: Project, question: Message): void {
  if (/^\w+$/.test(question.id)) ifPermitted(() => removeFile(questionFile(project, question)));
}

/** Without `replyTo`, a message answers the oldest question that its recipient put to its sender. */
function questionAnswered(project: Project, to: string, { replyTo, question }: Draft): Message | undefined {
  const { name } = project.actor;
  const meantForSender = (asked: Message): boolean => asked.to === name || (name === "owner" && asked.to === "pm");
  return openQuestions(project, [to]).find((asked) =>
    replyTo ? asked.id === replyTo : !question && meantForSender(asked),
  );
}

async function sendOne(project: Project, to: string, draft: Draft): Promise<Sent> {
  const { question, ...fields } = draft;
  // Sent again, a message must neither answer one more question nor open its own anew.
  const earlier = draft.id === undefined ? undefined : arrivedMessage(project, to, draft.id);
  const answersNothing = draft.to === "all" || (earlier && !earlier.replyTo);
  const answered = answersNothing ? undefined : questionAnswered(project, to, earlier ?? draft);
  const message: Message = earlier ?? {
    ...fields,
    id: draft.id ?? timeId(),
    from: project.actor.name,
    to,
    time: new Date().toISOString(),
    kind: question ? "question" : answered && "answer",
    replyTo: draft.replyTo ?? answered?.id,
    task: draft.task ?? answered?.task ?? project.actor.task,
  };
  const delivery =
    isListening(project, to, answered !== undefined) && !isHeld(project, message) ? "delivered" : "waiting";
  if (question && !earlier) writeJson(questionFile(project, message), message);
  post(project, message);
  if (answered) closeQuestion(project, answered);
  const { id, from, kind, task, text } = message;
  if (kind && task) await addToThread(project, task, { id, time: timestamp(message.time), from, kind, text });
  return { message, delivery };
}

/** Stores a message for one seat, or for every other seat. Sending the same `id` again changes nothing. */
export async function send(project: Project, draft: Draft): Promise<Sent[]> {
  checkText(draft.text);
  const everyone = draft.to.toLowerCase() === "all";
  const recipients = everyone
    ? roster(project).filter((seat) => seat !== project.actor.name)
    : [requireSeat(project, draft.to)];
  const sent: Sent[] = [];
  for (const to of recipients) sent.push(await sendOne(project, to, everyone ? { ...draft, to: "all" } : draft));
  return sent;
}

export function answersTo(sent: Sent[]): (reply: Message) => boolean {
  return ({ replyTo }) => sent.some(({ message }) => message.id === replyTo);
}

/** Word from team itself, whoever's command it comes out of. */
export async function tellPm(project: Project, draft: Omit<Draft, "to">): Promise<void> {
  await send({ ...project, actor: AUTOMATION }, { ...draft, to: "pm" });
}
