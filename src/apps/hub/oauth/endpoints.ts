import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { authorizationHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/authorize.js";
import { clientRegistrationHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/register.js";
import { revocationHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/revoke.js";
import { tokenHandler } from "@modelcontextprotocol/sdk/server/auth/handlers/token.js";
import express from "express";
import type { HonoRequest } from "hono";
import type { Project } from "#core/project/project.ts";
import { sha256 } from "#system/hash.ts";
import { oauthProvider } from "./provider.ts";

/** A body that cannot be read counts as empty, and the handler then says what it lacks. */
async function bodyOf(request: HonoRequest): Promise<unknown> {
  if (request.path === "/oauth/register") return request.json().catch(() => ({}));
  const form = Object.fromEntries(new URLSearchParams(await request.text()));
  return form.client_secret ? { ...form, client_secret: sha256(form.client_secret) } : form;
}

/** Hands a request to the SDK's OAuth handlers, which are written for Express. Limits have been applied before. */
export async function answerOAuth(
  request: HonoRequest,
  { incoming, outgoing }: HttpBindings,
  project: Project,
  origin: string,
): Promise<Response> {
  const options = { provider: oauthProvider(project, origin), rateLimit: false } as const;
  const { clientsStore } = options.provider;
  const app = express()
    .disable("x-powered-by")
    .use("/oauth/register", clientRegistrationHandler({ clientsStore, clientSecretExpirySeconds: 0, rateLimit: false }))
    .use("/oauth/authorize", authorizationHandler(options))
    .use("/oauth/token", tokenHandler(options))
    .use("/oauth/revoke", revocationHandler(options));
  // The handlers invite pages of any origin, and this server answers none.
  const setHeader = outgoing.setHeader.bind(outgoing);
  outgoing.setHeader = (name, value) => (/^access-control-/i.test(name) ? outgoing : setHeader(name, value));
  const finished = new Promise((resolve) => outgoing.on("close", resolve));
  app(Object.assign(incoming, { body: await bodyOf(request) }), outgoing);
  await finished;
  return RESPONSE_ALREADY_SENT;
}
