import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { type Project, reopenProject } from "#core/project/project.ts";
import { type Problem, problemsOf, refuse } from "#system/problems.ts";
import { answerError } from "./errors.ts";
import { checkAddress } from "./origins.ts";

export interface ServerEnv {
  Bindings: HttpBindings;
  Variables: {
    /** With its config as it is now, and the owner as its actor. */
    project: Project;
    /** Why the config cannot be read now. `project` then has the last one that could. */
    configProblems: Problem[];
    /** The scheme, host and port that the caller used. */
    origin: string;
  };
}

export type App = Hono<ServerEnv>;

/** What a listener stands on. */
export interface Site {
  project: () => Promise<Pick<ServerEnv["Variables"], "project" | "configProblems">>;
  /** Its addresses beside loopback. */
  urls: (project: Project) => (string | undefined)[];
}

const HEADERS = {
  "Cache-Control": "no-store",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
  "X-Frame-Options": "DENY",
  "Cross-Origin-Resource-Policy": "same-origin",
};

/** Reads the project afresh each time. A typo in the config does not take the server down. */
export function followProject(first: Project): Site["project"] {
  let project = first;
  return async () => {
    try {
      project = await reopenProject(project);
      return { project, configProblems: [] };
    } catch (error) {
      return { project, configProblems: problemsOf(error) };
    }
  };
}

/** An app with what every route has in common: the checks of Host and Origin, the headers and the shape of errors. */
export function frame(site: Site): App {
  return new Hono<ServerEnv>()
    .onError(answerError)
    .notFound(({ req }) => refuse("no-route", `There is nothing at ${req.method} ${req.path}.`, "Check the address."))
    .use(async (context, next) => {
      // Set on the socket's own response, so that they hold however a route answers, unless it sets its own.
      for (const [name, value] of Object.entries(HEADERS)) context.env.outgoing.setHeader(name, value);
      const { project, configProblems } = await site.project();
      context.set("project", project);
      context.set("configProblems", configProblems);
      context.set("origin", checkAddress(context.env.incoming.headers, site.urls(project)));
      await next();
    });
}
