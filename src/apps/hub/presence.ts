import { join } from "node:path";
import { seatStatus } from "#core/crew/seat-status.ts";
import type { Ledger } from "#core/ledger/ledger.ts";
import { isListening } from "#core/mail/mailbox.ts";
import { dueMail } from "#core/mail/offers.ts";
import { currentLedger } from "#core/overview/current-ledger.ts";
import { readGuest } from "#core/project/guests.ts";
import { type Project, statePath } from "#core/project/project.ts";
import { actorNamed, type Role, roster } from "#core/project/seats.ts";
import { readJson, removeFile, writeJson } from "#system/files.ts";
import { oneLine, timestamp } from "#system/text.ts";

export const SAID_STATES = ["idle", "working", "blocked"] as const;

const AWAY_AFTER_MS = 120_000;
const SEEN_EVERY_MS = 20_000;

/** What a seat has told the hub. */
interface Said {
  lastSeen: string;
  state?: (typeof SAID_STATES)[number];
  doing?: string;
}

export interface Presence {
  name: string;
  role: Role;
  guest: boolean;
  kind?: string;
  trusted?: boolean;
  online: boolean;
  /** A message would reach it at once. */
  waiting: boolean;
  state: string;
  doing?: string;
  task: string | null;
  unread: number;
  lastSeen?: string;
}

export function presenceFolder(project: Project): string {
  return statePath(project, "hub", "presence");
}

function presenceFile(project: Project, seat: string): string {
  return join(presenceFolder(project), `${seat}.json`);
}

/** The file is written without waiting for the disk, so a crash may leave it empty. */
function readSaid(project: Project, seat: string): Said | undefined {
  try {
    return readJson(presenceFile(project, seat));
  } catch {
    return undefined;
  }
}

function seenWithin(said: Said | undefined, ms: number): boolean {
  return said !== undefined && Date.now() - Date.parse(said.lastSeen) < ms;
}

function record(project: Project, said: Omit<Said, "lastSeen"> | undefined): void {
  writeJson(presenceFile(project, project.actor.name), { ...said, lastSeen: timestamp() }, { durable: false });
}

export function markSeen(project: Project): void {
  const said = readSaid(project, project.actor.name);
  if (!seenWithin(said, SEEN_EVERY_MS)) record(project, said);
}

export function setStatus(project: Project, state: Said["state"], text = ""): Omit<Said, "lastSeen"> {
  const status = { state, doing: oneLine(text, 200) || undefined };
  record(project, status);
  return status;
}

export function forgetPresence(project: Project, seat: string): void {
  removeFile(presenceFile(project, seat));
}

/** Every seat. What we see of an agent that runs here counts for more than what it says. */
export async function teamPresence(project: Project, known?: Ledger): Promise<Presence[]> {
  const ledger = known ?? (await currentLedger(project));
  const underWay = ledger.tasks.filter(({ status }) => status === "wip");
  return roster(project).map((name) => {
    const guest = readGuest(project, name);
    const local = guest || name === "owner" ? undefined : seatStatus(project, ledger, name);
    const said = readSaid(project, name);
    const waiting = isListening(project, name);
    const connected = waiting || seenWithin(said, AWAY_AFTER_MS);
    const observed = local?.pid || !connected ? local : undefined;
    return {
      name,
      role: actorNamed(project, name).role,
      guest: guest !== undefined,
      kind: guest?.kind ?? local?.harness,
      trusted: guest?.trusted,
      online: connected || Boolean(local?.pid),
      waiting,
      state: observed?.state ?? said?.state ?? "idle",
      doing: observed ? observed.doing : said?.doing,
      task: local?.task ?? underWay.find(({ agent }) => agent === name)?.id ?? null,
      unread: dueMail(project, name).length,
      lastSeen: said?.lastSeen,
    };
  });
}
