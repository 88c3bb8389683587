import { type Guest, readGuest } from "#core/project/guests.ts";
import type { Project } from "#core/project/project.ts";
import { findSeat } from "#core/project/seats.ts";
import { DAY, HOUR, MINUTE } from "#system/time.ts";
import { Secrets } from "./secrets.ts";

/** What every secret of a guest's grants. Rotating or removing the seat voids all its passes in one write. */
export interface Pass {
  seat: string;
  generation: string;
}

export interface OAuthPass extends Pass {
  clientId: string;
  /** The approval that it descends from. */
  signIn: string;
  /** How many refreshes lie between that approval and this token. */
  refreshes?: number;
}

export const SEAT_TOKENS = new Secrets<Pass & { link?: string }>("seat");
export const JOIN_CODES = new Secrets<Pass & { link: string }>("join", DAY);
export const OAUTH_CODES = new Secrets<OAuthPass & { redirectUri: string; challenge: string }>("code", 2 * MINUTE);
export const ACCESS_TOKENS = new Secrets<OAuthPass>("access", HOUR);
export const REFRESH_TOKENS = new Secrets<OAuthPass>("refresh", 30 * DAY);
/** The pairs of tokens that a client is known to have got, since it has presented one of the two. */
export const TOKENS_IN_USE = new Secrets<OAuthPass>("in-use", 30 * DAY);

function pairName({ signIn, refreshes = 0 }: OAuthPass): string {
  return `${signIn} ${refreshes}`;
}

export function isInUse(project: Project, pass: OAuthPass): boolean {
  return TOKENS_IN_USE.find(project, pairName(pass)) !== undefined;
}

export function noteUse(project: Project, pass: OAuthPass): void {
  if (!isInUse(project, pass)) TOKENS_IN_USE.issue(project, pass, pairName(pass));
}

export function revokeSignIn(project: Project, { signIn }: OAuthPass): void {
  for (const secrets of [REFRESH_TOKENS, ACCESS_TOKENS, TOKENS_IN_USE]) {
    secrets.revoke(project, (pass) => pass.signIn === signIn);
  }
}

export function passOf({ name, generation }: Guest): Pass {
  return { seat: name, generation };
}

export function holderOfPass(project: Project, pass: Pass | undefined): Guest | undefined {
  const guest = pass && readGuest(project, pass.seat);
  // A worker of that name, added to the config since, must not have its mail and tasks opened to the guest.
  const shadowed = findSeat(Object.keys(project.config.agents), pass?.seat);
  return guest?.generation === pass?.generation && !shadowed ? guest : undefined;
}

/** For a guest's token, gives the function that says who holds it by now. A call that has begun outlasts its expiry. */
export function admitToken(
  first: Project,
  token: string | undefined,
): ((project: Project) => Guest | undefined) | undefined {
  const own = SEAT_TOKENS.find(first, token);
  if (own) return (project) => holderOfPass(project, own);
  const pass = ACCESS_TOKENS.find(first, token);
  if (!pass) return undefined;
  noteUse(first, pass);
  return (project) => (isInUse(project, pass) ? holderOfPass(project, pass) : undefined);
}

export function discardPasses(project: Project, seat: string): void {
  for (const secrets of [SEAT_TOKENS, JOIN_CODES, OAUTH_CODES, ACCESS_TOKENS, REFRESH_TOKENS, TOKENS_IN_USE]) {
    secrets.revoke(project, (pass: Pass) => pass.seat === seat);
  }
}
