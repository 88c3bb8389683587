import { type Guest, readGuest } from "#core/project/guests.ts";
import type { Project } from "#core/project/project.ts";
import { findSeat } from "#core/project/seats.ts";
import { Secrets } from "./secrets.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

/** What every secret of a guest's grants. Rotating or removing the seat voids all its passes in one write. */
export interface Pass {
  seat: string;
  generation: string;
}

export interface OAuthPass extends Pass {
  clientId: string;
  /** The approval that it descends from. */
  signIn: string;
}

export const SEAT_TOKENS = new Secrets<Pass & { link?: string }>("seat");
export const JOIN_CODES = new Secrets<Pass & { link: string }>("join", DAY);
export const OAUTH_CODES = new Secrets<OAuthPass & { redirectUri: string; challenge: string }>("code", 2 * MINUTE);
export const ACCESS_TOKENS = new Secrets<OAuthPass>("access", 60 * MINUTE);
export const REFRESH_TOKENS = new Secrets<OAuthPass>("refresh", 30 * DAY);

export function passOf({ name, generation }: Guest): Pass {
  return { seat: name, generation };
}

export function holderOfPass(project: Project, pass: Pass | undefined): Guest | undefined {
  const guest = pass && readGuest(project, pass.seat);
  // A worker of that name, added to the config since, must not have its mail and tasks opened to the guest.
  const shadowed = findSeat(Object.keys(project.config.agents), pass?.seat);
  return guest?.generation === pass?.generation && !shadowed ? guest : undefined;
}

export function guestOfToken(project: Project, token: string | undefined): Guest | undefined {
  return holderOfPass(project, SEAT_TOKENS.find(project, token) ?? ACCESS_TOKENS.find(project, token));
}

export function discardPasses(project: Project, seat: string): void {
  for (const secrets of [SEAT_TOKENS, JOIN_CODES, OAUTH_CODES, ACCESS_TOKENS, REFRESH_TOKENS]) {
    secrets.revoke(project, (pass: Pass) => pass.seat === seat);
  }
}
