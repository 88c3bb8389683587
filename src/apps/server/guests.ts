import type { Context, MiddlewareHandler } from "hono";
import type { Project } from "#core/project/project.ts";
import { OWNER } from "#core/project/seats.ts";
import { refuse } from "#system/problems.ts";
import { type HttpCaller, HttpHub } from "../hub/http.ts";
import { answerJoin } from "../hub/join.ts";
import { answerWait } from "../hub/oauth/consent.ts";
import { RESOURCE_METADATA, resourceMetadata, serverMetadata } from "../hub/oauth/discovery.ts";
import { admitToken } from "../hub/passes.ts";
import type { Admissions } from "./admissions.ts";
import type { App, ServerEnv, Site } from "./frame.ts";
import { BODY_LIMITS, limitBody, RATE_LIMITS, rateLimiter } from "./limits.ts";
import { bearerOf, isOwnerToken } from "./owner.ts";

export interface Door {
  /** Whether the owner's token counts here. */
  admitsOwner: boolean;
  admissions: Admissions;
  /** Counts a request that has no token against its sender's limit. */
  countStranger: (context: Pick<Context<ServerEnv>, "req" | "env">) => void;
}

function mountPublic(app: App, { countStranger }: Door): void {
  const stranger: MiddlewareHandler<ServerEnv> = (context, next) => {
    countStranger(context);
    return limitBody(BODY_LIMITS.stranger)(context, next);
  };
  for (const path of ["/join/*", "/oauth/*", "/.well-known/*"]) app.use(path, stranger);
  app
    .get("/join/:code", (context) => answerJoin(context, context.var.project, context.var.origin))
    .on("GET", [RESOURCE_METADATA, `${RESOURCE_METADATA}/mcp`], (c) => c.json(resourceMetadata(c.var.origin)))
    .get("/.well-known/oauth-authorization-server", (context) => context.json(serverMetadata(context.var.origin)))
    .get("/oauth/wait/:ticket", (context) => answerWait(context, context.var.project))
    .all("/oauth/:step{(?:register|authorize|token|revoke)}", async ({ req, env, var: { project, origin } }) =>
      (await import("../hub/oauth/endpoints.ts")).answerOAuth(req, env, project, origin),
    )
    // Clients probe for other documents, and take a 401 as the end of their search.
    .all("/.well-known/*", (context) => context.notFound());
}

function mountMcp(app: App, site: Site, { admitsOwner, admissions, countStranger }: Door): void {
  const hub = new HttpHub();
  const countSeat = rateLimiter(RATE_LIMITS.seat);

  /** Gives the function that makes the token's holder a project's actor, and refuses once it is revoked. */
  const identify = (first: Project, token: string | undefined): ((project: Project) => Project) => {
    const holder = admitToken(first, token);
    return (project) => {
      const guest = holder?.(project);
      if (guest) return { ...project, actor: { name: guest.name, role: guest.role } };
      if (admitsOwner && isOwnerToken(project, token)) return { ...project, actor: OWNER };
      const message = token ? "The token is unknown, expired or revoked." : "The hub needs a seat's token.";
      return refuse("no-token", message, "Sign in with OAuth, or ask the owner for a seat: team hub add NAME");
    };
  };

  const admit: MiddlewareHandler<ServerEnv & { Variables: { caller: HttpCaller } }> = (context, next) => {
    const token = bearerOf(context.env.incoming);
    const check = identify(context.var.project, token);
    const revoked = new AbortController();
    try {
      const project = async (): Promise<Project> => check((await site.project()).project);
      context.set("caller", { now: check(context.var.project), project, check, revoked: revoked.signal });
    } catch (error) {
      countStranger(context);
      const metadata = `resource_metadata="${context.var.origin}${RESOURCE_METADATA}/mcp"`;
      context.header("WWW-Authenticate", `Bearer ${token ? 'error="invalid_token", ' : ""}${metadata}`);
      throw error;
    }
    countSeat(context.var.caller.now.actor.name);
    admissions.hold(context.var.project, context.env.outgoing, check, (refusal) => revoked.abort(refusal));
    return next();
  };

  app.all("/mcp", admit, limitBody(BODY_LIMITS.seat), ({ req, env, var: { caller } }) =>
    hub.answer(req, env.outgoing, caller),
  );
}

/** The routes for those who are not the owner: MCP, join links and OAuth. */
export function mountGuests(app: App, site: Site, door: Door): App {
  mountPublic(app, door);
  mountMcp(app, site, door);
  return app;
}
