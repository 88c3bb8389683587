import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createAtomic, ifPresent, listFolder, readJson, readJsonFolder, remove } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { isWriteDenied } from "#system/problems.ts";
import { holderName, holderOf, isAlive } from "#system/processes.ts";
import { type WaitOptions, waitFor } from "#system/watch.ts";
import { type Project, statePath } from "../project/project.ts";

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

function putInInbox(project: Project, message: Message): void {
  if (existsSync(archived(project, message.to, message.id))) return;
  createAtomic(mailFolder(project, message.to, "in", `${message.id}.json`), `${JSON.stringify(message)}\n`);
}

/** Runs a write that a sandbox may forbid. Says whether it was allowed. */
export function ifPermitted(write: () => void): boolean {
  try {
    write();
    return true;
  } catch (error) {
    if (isWriteDenied(error)) return false;
    throw error;
  }
}

/** Puts a message on disk: in the recipient's inbox, or in the sender's outbox where that is all it can write. */
export function post(project: Project, message: Message): void {
  if (ifPermitted(() => putInInbox(project, message))) return;
  createAtomic(mailFolder(project, message.from, "out", `${message.id}.json`), `${JSON.stringify(message)}\n`);
}

function collectFromOutboxes(project: Project, seat: string): void {
  for (const sender of localSeats(project)) {
    const outbox = mailFolder(project, sender, "out");
    for (const message of readJsonFolder<Message>(outbox)) {
      if (message.to !== seat || !/^\w+$/.test(message.id)) continue;
      ifPermitted(() => {
        // The folder says who sent it, whatever the file claims.
        putInInbox(project, { ...message, from: sender });
        remove(join(outbox, `${message.id}.json`));
      });
    }
  }
}

/** Messages that the seat has not acknowledged, oldest first. */
export function unreadMail(project: Project, seat: string): Message[] {
  collectFromOutboxes(project, seat);
  return readJsonFolder<Message>(mailFolder(project, seat, "in"));
}

export function countUnread(project: Project, seat: string): number {
  collectFromOutboxes(project, seat);
  return listFolder(mailFolder(project, seat, "in")).length;
}

export function acknowledge(project: Project, seat: string, ids: string[]): void {
  for (const id of ids.filter((candidate) => /^\w+$/.test(candidate))) {
    const target = archived(project, seat, id);
    mkdirSync(dirname(target), { recursive: true });
    ifPresent(() => renameSync(mailFolder(project, seat, "in", `${id}.json`), target));
  }
}

export function isAcknowledged(project: Project, seat: string, id: string): boolean {
  return existsSync(archived(project, seat, id));
}

/** A seat's acknowledged mail, newest first, read only as far as it is asked for. */
export function* acknowledgedMail(project: Project, seat: string): Generator<Message> {
  const archive = mailFolder(project, seat, "done");
  for (const period of listFolder(archive).sort().reverse()) {
    for (const name of listFolder(join(archive, period)).sort().reverse()) {
      const message = readJson<Message>(join(archive, period, name));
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
  for (const folder of folders) ifPermitted(() => mkdirSync(folder, { recursive: true }));
  return folders;
}

/** Tells senders that this process hands the seat its mail at once, until the function returned is called. */
export function listen(project: Project, seat: string): () => void {
  const marker = mailFolder(project, seat, "listening", holderName(nonce()));
  mkdirSync(dirname(marker), { recursive: true });
  writeFileSync(marker, "");
  return () => remove(marker);
}

export function isListening(project: Project, seat: string): boolean {
  return listFolder(mailFolder(project, seat, "listening")).some((name) => isAlive(holderOf(name)));
}

export interface MailWait extends Pick<WaitOptions, "timeoutMs" | "signal"> {
  /** Only these messages end the wait. */
  matching?: (message: Message) => boolean;
}

/** Waits for unread mail, and acknowledges none. Empty at the timeout. */
export async function waitForMail(project: Project, seat: string, wait: MailWait = {}): Promise<Message[]> {
  const folders = incomingFolders(project, seat);
  const stopListening = listen(project, seat);
  const check = (): Message[] | undefined => {
    const messages = unreadMail(project, seat).filter(wait.matching ?? Boolean);
    return messages.length > 0 ? messages : undefined;
  };
  try {
    return (await waitFor(check, { ...wait, folders: () => folders })) ?? [];
  } finally {
    stopListening();
  }
}
