import type { Context } from "hono";
import { type WebSocket, WebSocketServer } from "ws";
import type { Project } from "#core/project/project.ts";
import { refuse, refuseAny } from "#system/problems.ts";
import type { App, ServerEnv } from "../frame.ts";
import { limitBody } from "../limits.ts";
import { mountPush } from "../push/routes.ts";
import { mountSpeech } from "../speech/routes.ts";
import type { UpgradeHandler } from "../upgrades.ts";
import { runAction } from "./actions.ts";
import { loadAssets, sendAsset } from "./assets.ts";
import { LARGEST_ATTACHMENT, sendUpload, storeUpload } from "./attachments.ts";
import { jsonBody } from "./handler.ts";
import { serveLive } from "./live.ts";
import { projectNamed } from "./projects.ts";
import { serveTerminal } from "./terminal.ts";
import { readView } from "./views.ts";

const SOCKETS: Record<string, (socket: WebSocket, home: Project, query: URLSearchParams) => unknown> = {
  "/api/live": serveLive,
  "/api/terminal": serveTerminal,
};

/** Keeps a proxy from cutting a quiet socket, and finds out when a phone has gone. */
const PING_MS = 25_000;

function projectOf(context: Context<ServerEnv>): Promise<Project> {
  return projectNamed(context.var.project, context.req.param("project") ?? "home");
}

function mountApi(app: App): void {
  const base = "/api/projects/:project";
  app.get("/api/session", (context) => context.json({ ok: true, project: context.var.project.id }));
  app.get(`${base}/views/:name/:of?`, async (context) => {
    const { name, of = "" } = context.req.param();
    return context.json({ ok: true, view: await readView(await projectOf(context), name, of) });
  });
  app.post(`${base}/actions/:name`, async (context) => {
    const project = await projectOf(context);
    const name = context.req.param("name");
    // As in the CLI, a config that cannot be read never stands in the way of stopping an agent.
    if (project === context.var.project && name !== "stop") refuseAny(context.var.configProblems);
    const body = await jsonBody(context);
    return context.json({ ...(await runAction(project, name, body)), ok: true });
  });
  app.post(`${base}/attachments/:name`, limitBody(LARGEST_ATTACHMENT), async (context) => {
    const content = new Uint8Array(await context.req.arrayBuffer());
    return context.json({ ok: true, ...storeUpload(await projectOf(context), context.req.param("name"), content) });
  });
  app.get(`${base}/attachments/:upload/:name`, async (context) =>
    sendUpload(context, await projectOf(context), context.req.param()),
  );
}

function keepAlive(socket: WebSocket): void {
  let answered = true;
  const timer = setInterval(() => {
    if (!answered) return socket.terminate();
    answered = false;
    socket.ping();
  }, PING_MS);
  socket.on("pong", () => (answered = true));
  socket.on("error", () => socket.terminate()).on("close", () => clearInterval(timer));
}

/** Adds the owner's routes. Whatever reaches them, or the handler returned, is known to come from the owner. */
export function mountBoard(app: App): UpgradeHandler {
  mountApi(app);
  mountPush(app);
  mountSpeech(app, projectOf);
  for (const [name, asset] of loadAssets()) {
    const paths = name === "index.html" ? ["/", "/p/*"] : [`/${name}`];
    app.on("GET", paths, (context) => sendAsset(context, name, asset));
  }
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 1024 * 1024, perMessageDeflate: true });
  return (request, stream, head, project) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
    const serve = SOCKETS[pathname] ?? refuse("no-route", "There is no socket here.", "Check the address.");
    sockets.handleUpgrade(request, stream, head, (socket) => {
      keepAlive(socket);
      serve(socket, project, searchParams);
    });
  };
}
