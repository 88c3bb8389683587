import { readLedger } from "#core/ledger/ledger.ts";
import { isOpen } from "#core/ledger/task.ts";
import { closeQuestion, openQuestions } from "#core/mail/send.ts";
import { type Guest, guestFile, guestNames, readGuest } from "#core/project/guests.ts";
import { lockPath, type Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { findSeat, isSeatName, requireSeat, roster, SEAT_NAME_RULE } from "#core/project/seats.ts";
import { removeFile, writeJson } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { withLock } from "#system/lock.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { timestamp } from "#system/text.ts";
import { discardPasses, JOIN_CODES, passOf, SEAT_TOKENS } from "./passes.ts";
import { forgetPresence } from "./presence.ts";
import { hubSettings, lastingUrl } from "./settings.ts";
import { CLIENT_KINDS, runsLocally, type Snippet, snippetFor } from "./snippets.ts";

export interface NewGuest {
  name: string;
  kind?: string;
  admin?: boolean;
  trusted?: boolean;
}

/** The ways into a seat. Only hashes are kept, so they can be shown just this once. */
export interface Invitation {
  guest: Guest;
  token: string;
  mcpUrl: string;
  joinUrl: string;
  joinExpires: string;
  snippet: Snippet;
}

function managing<T>(project: Project, change: () => T | Promise<T>): Promise<T> {
  authorize(project, "manageHub");
  return withLock(lockPath(project, "guests"), change);
}

function save(project: Project, guest: Guest): Guest {
  writeJson(guestFile(project, guest.name), guest);
  return guest;
}

function requireGuest(project: Project, typed: string): Guest {
  const name = findSeat(guestNames(project), typed) ?? requireSeat(project, typed);
  return readGuest(project, name) ?? refuse("not-a-guest", `${name} is not a guest.`, "See them: team hub agents");
}

function invitationFor(project: Project, guest: Guest): Invitation {
  const { url } = hubSettings(project);
  const mcpUrl = `${runsLocally(guest.kind) ? lastingUrl(project) : url}/mcp`;
  const token = SEAT_TOKENS.issue(project, passOf(guest));
  return {
    guest,
    token,
    mcpUrl,
    joinUrl: `${url}/join/${JOIN_CODES.issue(project, { ...passOf(guest), link: nonce() })}`,
    joinExpires: new Date(Date.now() + (JOIN_CODES.lifetimeMs ?? 0)).toISOString(),
    snippet: snippetFor(guest.kind, mcpUrl, token),
  };
}

/** Adds a seat that has no way in yet. */
export function createGuest(project: Project, { name, kind = "custom", admin, trusted }: NewGuest): Promise<Guest> {
  return managing(project, () => {
    if (trusted) authorize(project, "trust");
    if (!isSeatName(name)) refuse("invalid-name", `${name} cannot name a seat.`, SEAT_NAME_RULE);
    if (!findSeat(CLIENT_KINDS, kind)) {
      refuse(USAGE, `${kind} is not a kind of client.`, `Use one of: ${CLIENT_KINDS.join(", ")}.`);
    }
    const holder = findSeat(roster(project), name);
    if (holder) {
      const again = readGuest(project, holder) ? `, or get a new link for it: team hub invite ${holder}` : ".";
      refuse("name-taken", `There is a seat ${holder} already.`, `Choose another name${again}`);
    }
    const rights = { role: admin ? "admin" : "member", trusted: trusted === true } as const;
    return save(project, { name, kind: kind.toLowerCase(), ...rights, added: timestamp(), generation: nonce() });
  });
}

export async function addGuest(project: Project, request: NewGuest): Promise<Invitation> {
  return invitationFor(project, await createGuest(project, request));
}

/** Whoever holds a trusted seat's token can run code here, so only those who give that trust hand one out. */
function guestToInvite(project: Project, name: string): Guest {
  authorize(project, "manageHub");
  const guest = requireGuest(project, name);
  if (guest.trusted) authorize(project, "trust");
  return guest;
}

/** Another token and link for a seat. Those that it has stay good. */
export function inviteGuest(project: Project, name: string): Invitation {
  return invitationFor(project, guestToInvite(project, name));
}

/** Revokes every token and link of a seat, and gives new ones. */
export function rotateGuest(project: Project, name: string): Promise<Invitation> {
  return managing(project, () => {
    const guest = save(project, { ...guestToInvite(project, name), generation: nonce() });
    discardPasses(project, guest.name);
    return invitationFor(project, guest);
  });
}

export function changeGuest(
  project: Project,
  name: string,
  { admin, trusted }: Pick<NewGuest, "admin" | "trusted">,
): Promise<Guest> {
  return managing(project, () => {
    if (trusted) authorize(project, "trust");
    const guest = requireGuest(project, name);
    const role = (admin ?? guest.role === "admin") ? "admin" : "member";
    return save(project, { ...guest, role, trusted: trusted ?? guest.trusted });
  });
}

/** Its mail is kept. `tasks` are the open ones that it leaves behind. */
export function removeGuest(project: Project, name: string): Promise<{ guest: Guest; tasks: string[] }> {
  return managing(project, async () => {
    const guest = requireGuest(project, name);
    removeFile(guestFile(project, guest.name));
    discardPasses(project, guest.name);
    forgetPresence(project, guest.name);
    for (const question of openQuestions(project, [guest.name])) closeQuestion(project, question);
    const left = (await readLedger(project)).tasks.filter((task) => task.agent === guest.name && isOpen(task));
    return { guest, tasks: left.map(({ id }) => id) };
  });
}
