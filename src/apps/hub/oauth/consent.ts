import { TemporarilyUnavailableError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { AuthorizationParams } from "@modelcontextprotocol/sdk/server/auth/provider.js";
import type { OAuthClientInformationFull } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { Context } from "hono";
import { html } from "hono/html";
import type { Project } from "#core/project/project.ts";
import { pendingSignIns } from "#core/project/sign-ins.ts";
import { refuse } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import { page } from "../page.ts";
import { OAUTH_CODES } from "../passes.ts";
import { randomSecret, Secrets } from "../secrets.ts";
import { hubName } from "../settings.ts";
import { freeSeatName, readRequests, removeRequest, saveRequest } from "./requests.ts";

const LIFETIME_MS = 10 * 60_000;
const MOST_PENDING = 10;

/** Held by the browser that asked. The request's id is shown around, and collects nothing. */
const TICKETS = new Secrets<string>("ticket", LIFETIME_MS);

/** Puts a request before the owner. Gives the path at which the client's browser waits for the answer. */
export function askOwner(project: Project, client: OAuthClientInformationFull, params: AuthorizationParams): string {
  const pending = pendingSignIns(project);
  if (pending.length >= MOST_PENDING) {
    throw new TemporarilyUnavailableError("Too many requests wait for the owner. Try again in ten minutes.");
  }
  const { protocol, host } = new URL(params.redirectUri);
  const name = oneLine((client.client_name ?? "").replace(/\p{Cf}/gu, ""), 60) || "An unnamed client";
  const id = randomSecret().slice(0, 8);
  const suggested = readRequests(project).map(({ seat }) => seat);
  saveRequest(project, {
    id,
    client: name,
    // An app's own scheme decides who gets the code, whatever host comes after it.
    redirectHost: /^https?:$/.test(protocol) ? host : `${protocol}//${host}`,
    seat: freeSeatName(project, client.client_name ?? "", suggested),
    time: new Date().toISOString(),
    expires: new Date(Date.now() + LIFETIME_MS).toISOString(),
    clientId: client.client_id,
    redirectUri: params.redirectUri,
    challenge: params.codeChallenge,
    state: params.state,
  });
  return `/oauth/wait/${TICKETS.issue(project, id)}`;
}

/** Says that the owner has yet to decide, or sends the browser back to the client with the decision. */
export function answerWait(context: Context, project: Project): Response | Promise<Response> {
  const ticket = context.req.param("ticket") ?? "";
  const id = TICKETS.find(project, ticket);
  const request = id && readRequests(project).find((known) => known.id === id);
  if (!request || (request.decided && !TICKETS.redeem(project, ticket))) {
    refuse("unknown-request", "This request has expired, or is settled.", "Connect again from your client.");
  }
  if (!request.decided) {
    context.header("Refresh", "2");
    const body = html`<p><b>${request.client}</b> asks for a seat, and will be sent back to <b>${request.redirectHost}</b>.</p>
<p>The owner can approve it on the board, or in the project's folder:</p>
<pre>team hub approve ${request.id}</pre>
<p>Keep this page open: it goes on by itself. The request expires after ten minutes.</p>`;
    return page(context, { title: `Waiting for the owner of ${hubName(project)}`, body });
  }
  removeRequest(project, request);
  const { pass, clientId, redirectUri, challenge, state } = request;
  const back = new URL(redirectUri);
  const code = pass && OAUTH_CODES.issue(project, { ...pass, clientId, redirectUri, challenge, signIn: request.id });
  if (code) back.searchParams.set("code", code);
  else back.searchParams.set("error", "access_denied");
  if (state) back.searchParams.set("state", state);
  return context.redirect(back.href);
}
