import type { IncomingMessage } from "node:http";
import type { Context } from "hono";
import { setCookie } from "hono/cookie";
import { parse } from "hono/utils/cookie";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { knownProjects } from "#core/project/state-folder.ts";
import { refuse } from "#system/problems.ts";
import { isAlive, type ProcessId } from "#system/processes.ts";
import { DAY, MINUTE } from "#system/time.ts";
import { Secrets } from "../hub/secrets.ts";
import type { ServerEnv } from "./frame.ts";
import { dropAllDevices } from "./push/devices.ts";

const SESSION_MS = 30 * DAY;

/** Each lasts as long as the server that it was made for. */
const TOKENS = new Secrets<ProcessId>("owner");
const LINKS = new Secrets<true>("link", 15 * MINUTE);
export const SESSIONS = new Secrets<true>("session", SESSION_MS);

const SIGN_IN = "Get a link that signs you in: team serve --open";

/** Browsers share cookies among the ports of a host, so each project has its own name. */
function cookieName(project: Project): string {
  return `team-${project.id}`;
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
}

export function issueOwnerToken(project: Project, server: ProcessId): string {
  authorize(project, "own");
  TOKENS.revoke(project, (earlier) => !isAlive(earlier));
  return TOKENS.issue(project, server);
}

export function isOwnerToken(project: Project, token: string | undefined): boolean {
  return isAlive(TOKENS.find(project, token));
}

/** A link that signs one browser in, once. */
export function signInLink(project: Project, url: string): string {
  authorize(project, "own");
  return `${url}/login/${LINKS.issue(project, true)}`;
}

/** Ends every browser's session and notifications, and voids unused links. In all projects, since one board reaches all. */
export function signOutAll(project: Project): void {
  authorize(project, "own");
  for (const home of [project, ...knownProjects()]) {
    dropAllDevices(home);
    for (const secrets of [LINKS, SESSIONS]) secrets.revoke(home, () => true);
  }
}

function hasSession(project: Project, { headers }: IncomingMessage): boolean {
  const name = cookieName(project);
  return SESSIONS.find(project, parse(headers.cookie ?? "", name)[name]) === true;
}

/** Refuses unless the owner sent this. Its Origin, if it has one, must have been checked already. */
export function requireOwner(project: Project, request: IncomingMessage): void {
  const { authorization } = request.headers;
  const known = authorization ? isOwnerToken(project, bearerOf(request)) : hasSession(project, request);
  if (!known) refuse("no-token", "You are not signed in.", SIGN_IN);
  // A browser adds the cookie by itself, so whatever can change something must also say which page it came from.
  const reads = ["GET", "HEAD"].includes(request.method ?? "") && !request.headers.upgrade;
  if (!authorization && !reads && !request.headers.origin) {
    refuse("bad-origin", "A write with the session cookie needs an Origin header.", "Send the bearer token instead.");
  }
}

/** Trades a link for a cookie. */
export function signIn(context: Context<ServerEnv>): Response {
  const { project, origin } = context.var;
  // A link checker's HEAD must not use the link up.
  if (context.env.incoming.method === "HEAD") return context.body(null);
  if (LINKS.redeem(project, context.req.param("code") ?? "")) {
    setCookie(context, cookieName(project), SESSIONS.issue(project, true), {
      httpOnly: true,
      sameSite: "Strict",
      secure: origin.startsWith("https:"),
      maxAge: SESSION_MS / 1000,
    });
  } else if (!hasSession(project, context.env.incoming)) {
    refuse("bad-link", "This link has been used, or has expired.", SIGN_IN);
  }
  return context.redirect("/", 303);
}
