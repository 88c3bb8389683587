import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import { errorCode, refuse } from "#system/problems.ts";
import { version } from "#system/self.ts";
import { knownAgents } from "../account.ts";

/** Where TeamShare's website looks for a bridge. */
const PORTS = [48231, 48242, 48253, 48264, 48275, 48286, 48297];

const OPEN_TO_ALL = {
  "Access-Control-Allow-Origin": "*",
  "Access-Control-Allow-Methods": "GET",
  "Access-Control-Allow-Private-Network": "true",
};

/** Tells any page that a bridge is here, and for which agents. It takes no order and shows no path. */
export async function startProbe(wanted: number | undefined): Promise<{ port: number; close: () => void }> {
  const app = new Hono()
    .use(async (context, next) =>
      /^(localhost|127\.0\.0\.1)(:\d+)?$/i.test(context.req.header("host") ?? "") ? next() : context.body(null, 403),
    )
    .get("/ping", (context) => context.json({ ok: true, version, agents: knownAgents() }, 200, OPEN_TO_ALL))
    .options("/ping", (context) => context.body(null, 204, OPEN_TO_ALL))
    .onError((_, context) => context.body(null, 500));
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  const candidates = wanted === undefined ? PORTS : [wanted];
  for (const port of candidates) {
    try {
      await once(server.listen(port, "127.0.0.1"), "listening");
      return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
    } catch (error) {
      if (errorCode(error) !== "EADDRINUSE") throw error;
    }
  }
  return refuse(
    "port-taken",
    `The probe's port is in use: ${candidates.join(", ")}.`,
    `Stop the other bridge, or choose one of ${PORTS.join(", ")} with --port.`,
  );
}
