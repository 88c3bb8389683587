import { existsSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createAtomic, ifPermitted, ifPresent, listFolder, makeFolder, readRecord, removeFile } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { holderName, holderOf, isAlive } from "#system/processes.ts";
import { type WaitOptions, waitFor } from "#system/watch.ts";
import { type Project, statePath } from "../project/project.ts";
import { AUTOMATION } from "../project/seats.ts";
import { standbySince } from "../project/standby.ts";
import { readMailFile, readMailFiles } from "./mail-files.ts";

export interface Message {
  id: string;
  from: string;
  to: string;
  text: string;
  time: string;
  kind?: "question" | "answer";
  replyTo?: string;
  task?: string;
  /** How it was composed, where that should shape the reply: "voice", for one. */
  via?: string;
  /** Absolute paths. */
  attachments?: string[];
}

/** The one folder that a seat's own commands must be able to write. */
export function mailFolder(project: Project, seat: string, ...parts: string[]): string {
  return statePath(project, "mail", seat, ...parts);
}

/** Every seat that has ever had mail, whether or not it is still on the roster. */
export function mailSeats(project: Project): string[] {
  return listFolder(statePath(project, "mail"));
}

/** Seats that run on this machine, and so may be in a sandbox. */
function localSeats(project: Project): string[] {
  return ["pm", ...Object.keys(project.config.agents)];
}

/** Acknowledged mail is filed by the first digits of its time, about 17 hours to a folder, so no folder grows for ever. */
function archived(project: Project, seat: string, id: string): string {
  return mailFolder(project, seat, "done", id.slice(0, 4), `${id}.json`);
}

function inboxFile(project: Project, { to, id }: Pick<Message, "to" | "id">): string {
  return mailFolder(project, to, "in", `${id}.json`);
}

function hasArrived(project: Project, message: Message): boolean {
  return existsSync(inboxFile(project, message)) || isAcknowledged(project, message.to, message.id);
}

/** The message of this id that a seat was given, whether or not it has read it. */
export function arrivedMessage(project: Project, to: string, id: string): Message | undefined {
  const file = [inboxFile(project, { to, id }), archived(project, to, id)].find((path) => existsSync(path));
  return file === undefined ? undefined : readMailFile<Message>(project, file, ["id", "from", "to", "text"]);
}

function putInInbox(project: Project, message: Message): void {
  if (hasArrived(project, message)) return;
  createAtomic(inboxFile(project, message), `${JSON.stringify(message)}\n`);
  // Another process may have brought it in and acknowledged it meanwhile.
  if (isAcknowledged(project, message.to, message.id)) removeFile(inboxFile(project, message));
}

export function readMessages(project: Project, folder: string): Message[] {
  return readMailFiles<Message>(project, folder, ["id", "from", "to", "text"]).filter(({ id }) => /^\w+$/.test(id));
}

/** In standby, team itself does not wake the PM: what it has to say stays in its outbox. */
export function isHeld(project: Project, { from, to }: Pick<Message, "from" | "to">): boolean {
  return to === "pm" && from === AUTOMATION.name && standbySince(project) !== null;
}

export function heldMail(project: Project): Message[] {
  return readMessages(project, mailFolder(project, AUTOMATION.name, "out")).filter((mail) => isHeld(project, mail));
}

/** Puts a message on disk: in the recipient's inbox, or in the sender's outbox if it is held or that is all it can write. */
export function post(project: Project, message: Message): void {
  if (!isHeld(project, message) && ifPermitted(() => putInInbox(project, message))) return;
  const outbox = mailFolder(project, message.from, "out");
  createAtomic(join(outbox, `${message.id}.json`), `${JSON.stringify(message)}\n`);
  // A recipient in a sandbox of its own can copy a message from here, but not remove it.
  for (const earlier of readMessages(project, outbox)) {
    if (hasArrived(project, earlier)) removeFile(join(outbox, `${earlier.id}.json`));
  }
}

export function collectFromOutboxes(project: Project, seat: string): void {
  for (const sender of mailSeats(project)) {
    const outbox = mailFolder(project, sender, "out");
    // Most seats have none, and reading a missing folder costs far more than asking.
    if (!existsSync(outbox) || isHeld(project, { from: sender, to: seat })) continue;
    for (const message of readMessages(project, outbox).filter(({ to }) => to === seat)) {
      ifPermitted(() => {
        // The folder says who sent it, whatever the file claims.
        putInInbox(project, { ...message, from: sender });
        removeFile(join(outbox, `${message.id}.json`));
      });
    }
  }
}

/** Messages that the seat has not acknowledged, oldest first. */
export function unreadMail(project: Project, seat: string): Message[] {
  collectFromOutboxes(project, seat);
  return readMessages(project, mailFolder(project, seat, "in"));
}

export function countUnread(project: Project, seat: string): number {
  return unreadMail(project, seat).length;
}

export function acknowledge(project: Project, seat: string, ids: string[]): void {
  for (const id of ids.filter((candidate) => /^\w+$/.test(candidate))) {
    const target = archived(project, seat, id);
    makeFolder(dirname(target));
    ifPresent(() => renameSync(mailFolder(project, seat, "in", `${id}.json`), target));
  }
}

/** Makes messages unread again, for a reader who turns out not to have got them. */
export function unacknowledge(project: Project, messages: Message[]): void {
  for (const message of messages) {
    ifPresent(() => renameSync(archived(project, message.to, message.id), inboxFile(project, message)));
  }
}

function isAcknowledged(project: Project, seat: string, id: string): boolean {
  return existsSync(archived(project, seat, id));
}

/** A seat's acknowledged mail, newest first, read only as far as it is asked for. Ids in `skip` are not read. */
export function* acknowledgedMail(project: Project, seat: string, skip?: Set<string>): Generator<Message> {
  const archive = mailFolder(project, seat, "done");
  for (const period of listFolder(archive).sort().reverse()) {
    for (const name of listFolder(join(archive, period)).sort().reverse()) {
      if (skip?.has(name.replace(/\.json$/, ""))) continue;
      const message = readRecord<Message>(join(archive, period, name), "id", "text");
      if (message) yield message;
    }
  }
}

/** The folders in which mail for a seat can appear. */
export function incomingFolders(project: Project, seat: string): string[] {
  const folders = [
    mailFolder(project, seat, "in"),
    ...localSeats(project).map((sender) => mailFolder(project, sender, "out")),
  ];
  for (const folder of folders) ifPermitted(() => makeFolder(folder));
  return folders;
}

const ANSWERS_ONLY = ".answers";

/** Tells senders that this process hands the seat its mail at once, until the function returned is called. */
export function listen(project: Project, seat: string, answersOnly = false): () => void {
  const marker = mailFolder(project, seat, "listening", holderName(nonce()) + (answersOnly ? ANSWERS_ONLY : ""));
  const stop = (): void => {
    process.off("exit", stop);
    removeFile(marker);
  };
  makeFolder(dirname(marker));
  writeFileSync(marker, "");
  process.on("exit", stop);
  return stop;
}

export function isListening(project: Project, seat: string, forAnswer = false): boolean {
  return listFolder(mailFolder(project, seat, "listening")).some(
    (name) => (forAnswer || !name.endsWith(ANSWERS_ONLY)) && isAlive(holderOf(name)),
  );
}

export interface MailWait extends Pick<WaitOptions, "timeoutMs" | "signal" | "pollMs"> {
  /** Only these messages end the wait. */
  matching?: (message: Message) => boolean;
  /** The waiter takes nothing but answers, so other mail must not count as delivered. */
  answersOnly?: boolean;
  /** Which mail there is to look at, if not all that is unread. */
  read?: typeof unreadMail;
}

/** Waits for unread mail, and acknowledges none. Empty at the timeout. */
export async function waitForMail(project: Project, seat: string, wait: MailWait = {}): Promise<Message[]> {
  const folders = incomingFolders(project, seat);
  const stopListening = listen(project, seat, wait.answersOnly);
  const check = (): Message[] | undefined => {
    const messages = (wait.read ?? unreadMail)(project, seat).filter(wait.matching ?? Boolean);
    return messages.length > 0 ? messages : undefined;
  };
  try {
    return (await waitFor(check, { ...wait, folders: () => folders })) ?? [];
  } finally {
    stopListening();
  }
}
