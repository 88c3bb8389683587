import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { errorCode, refuse } from "#system/problems.ts";
import type { App } from "./frame.ts";

export async function listen(app: App, host: string, port: number): Promise<Server> {
  // A client that reuses a connection just as we close it loses its request, so we outlast clients' own idle limits.
  const server = createServer({ keepAliveTimeout: 120_000 }, getRequestListener(app.fetch));
  try {
    await once(server.listen(port, host), "listening");
    return server;
  } catch (error) {
    if (["EADDRINUSE", "EACCES"].includes(errorCode(error) ?? "")) {
      const why = errorCode(error) === "EACCES" ? "is reserved for the system" : "is in use";
      refuse("port-in-use", `Port ${port} of ${host} ${why}.`, "Take any free one: team serve --port 0");
    }
    return refuse("bad-address", `${host} is not an address of this machine.`, "Check it, or run: team serve");
  }
}

export function portOf(server: Server): number {
  return (server.address() as AddressInfo).port;
}
