import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import type { HonoRequest } from "hono";
import type { Project } from "#core/project/project.ts";
import type { Handover, Handovers } from "./handovers.ts";
import { type Caller, Hub } from "./hub.ts";
import { Receipts, remember } from "./receipts.ts";
import { randomSecret } from "./secrets.ts";

// Each request gets a server of its own, and a session id only ties a client's requests together. So there is no
// table of sessions to grow, and a client goes on after a restart as if there had been none.

const SESSION = "mcp-session-id";
const LONGEST_KEY = 300;
const OVERTAKING_MS = 60_000;

/** The fields of a JSON-RPC message that are looked at before the SDK checks it. */
interface Peeked {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown };
}

export interface HttpCaller extends Omit<Caller, "onHandover"> {
  /** The project as it was when the request came. */
  now: Project;
}

/** The Streamable HTTP transport. */
export class HttpHub {
  readonly #hub = new Hub();
  readonly #receipts = new Receipts();
  /** Ends a request that is under way, by its session and id. */
  readonly #running = new Map<string, () => void>();
  /** A cancellation travels on another connection, and can overtake its request. */
  readonly #cancelledEarly = new Map<string, number>();

  /** Applies what a message says about the session's other requests. */
  #note(session: string, handovers: Handovers, { id, method, params }: Peeked): void {
    if (method === undefined) this.#receipts.noteAnswer(session, id);
    if (method === "notifications/initialized") this.#receipts.expectStream(session);
    if (method !== "notifications/cancelled") return;
    handovers.noteCancellation(session, params ?? {});
    const key = JSON.stringify([session, params?.requestId]);
    const end = this.#running.get(key);
    if (end) end();
    else if (key.length < LONGEST_KEY) remember(this.#cancelledEarly, key, Date.now());
  }

  async answer(request: HonoRequest, outgoing: ServerResponse, caller: HttpCaller): Promise<Response> {
    const seat = caller.now.actor.name;
    const session = `${seat} ${request.header(SESSION)?.slice(0, 100) ?? ""}`;
    const handovers = this.#hub.handoversOf(seat);
    const body: Peeked | null = request.method === "POST" ? await request.json().catch(() => null) : null;
    for (const message of [body].flat()) if (message) this.#note(session, handovers, message);
    if (body?.method === "initialize") outgoing.setHeader(SESSION, randomSecret());
    if (request.method === "DELETE") this.#receipts.streams.delete(session);

    const streams = body?.method === "tools/call" && (await this.#receipts.streams.get(session));
    const transport = new Transport({ enableJsonResponse: !streams });
    const handed: Handover[] = [];
    const client: Caller = {
      project: request.method === "GET" ? caller.project : () => caller.now,
      check: caller.check,
      revoked: caller.revoked,
      onHandover: (handover, requestId) => handed.push(Object.assign(handover, { session, requestId })),
    };
    const server = this.#hub.server(client);
    await server.connect(transport);
    if (outgoing.destroyed) return RESPONSE_ALREADY_SENT;

    const key = JSON.stringify([session, body?.id]);
    const overtaken =
      body?.method === "tools/call" && Date.now() - (this.#cancelledEarly.get(key) ?? 0) < OVERTAKING_MS;
    if (overtaken && this.#cancelledEarly.delete(key)) return new Response(null, { status: 202 });
    const ended = new Promise<undefined>((resolve) => {
      const end = (): void => {
        if (this.#running.get(key) === end) this.#running.delete(key);
        void server.close();
        resolve(undefined);
      };
      if (body?.method === "tools/call") this.#running.set(key, end);
      outgoing.on("close", () => {
        end();
        for (const handover of handed) {
          if (!outgoing.writableFinished) handover.cancel();
          // A client that answers no ping would otherwise get the same mail at every call.
          else if (!streams || handover.repeated) handover.presume();
        }
      });
    });
    const response = await Promise.race([transport.handleRequest(request.raw, { parsedBody: body }), ended]);
    if (!response) return new Response(null, { status: 202 });
    if (response.headers.get("content-type") !== "text/event-stream") return response;
    if (request.method === "GET") {
      this.#receipts.noteStream(session);
      caller.revoked?.addEventListener("abort", () => void server.close());
      this.#hub.keepInformed(server, client, caller.now);
    }
    await this.#receipts.relay(response, outgoing, handed);
    return RESPONSE_ALREADY_SENT;
  }
}
