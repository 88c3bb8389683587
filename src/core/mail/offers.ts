import { listFolder, readRecord, writeJson } from "#system/files.ts";
import { DAY } from "#system/time.ts";
import type { Project } from "../project/project.ts";
import { type Message, mailFolder, unreadMail } from "./mailbox.ts";

// A reader that gives no receipt looks the same whether it got its mail or not. So the mail stays unread, and is
// offered again after a pause that grows each time.

/** Shorter than a usual wait, so that one wait brings what was lost. */
const FIRST_PAUSE_MS = 45_000;
const GROWTH = 4;

interface Offer {
  times: number;
  /** When it is due again, in milliseconds since the epoch. */
  due?: number;
}

function offersFile(project: Project, seat: string): string {
  return mailFolder(project, seat, "offers.json");
}

/** By the message's id. Losing the file only makes mail come again sooner. */
export function readOffers(project: Project, seat = project.actor.name): Record<string, Offer | undefined> {
  return readRecord(offersFile(project, seat)) ?? {};
}

function changeOffers(project: Project, ids: string[], change: (offer: Offer) => Offer): void {
  if (ids.length === 0) return;
  const seat = project.actor.name;
  const offers = readOffers(project);
  for (const id of ids) offers[id] = change({ times: 0, ...offers[id] });
  const unread = new Set(listFolder(mailFolder(project, seat, "in")));
  const kept = Object.entries(offers).filter(([id]) => unread.has(`${id}.json`));
  writeJson(offersFile(project, seat), Object.fromEntries(kept), { durable: false });
}

export function noteOffer(project: Project, ids: string[]): void {
  changeOffers(project, ids, ({ times }) => ({ times: times + 1 }));
}

export function offerLater(project: Project, ids: string[]): void {
  changeOffers(project, ids, ({ times }) => ({
    times,
    due: Date.now() + Math.min(FIRST_PAUSE_MS * GROWTH ** (times - 1), DAY),
  }));
}

export function offerNow(project: Project, ids: string[]): void {
  changeOffers(project, ids, ({ times }) => ({ times: times || 1 }));
}

export function isDue(offer: Offer | undefined): boolean {
  return (offer?.due ?? 0) <= Date.now();
}

/** Unread mail, less what the seat has probably got and has yet to acknowledge. */
export function dueMail(project: Project, seat: string): Message[] {
  const unread = unreadMail(project, seat);
  const offers = unread.length > 0 ? readOffers(project, seat) : {};
  return unread.filter(({ id }) => isDue(offers[id]));
}
