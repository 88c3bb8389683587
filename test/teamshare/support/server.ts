import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { Server as SocketServer } from "socket.io";
import { operations, perform } from "./routes.ts";
import { type Row, Store } from "./store.ts";

/** `drop` stores the request and then cuts the connection. `hang` stores it and never answers. */
export type Fault = "429" | "500" | "html" | "403" | "drop" | "hang" | { redirect: string };

const failure = (code: string, more: Row = {}) => ({ success: false, error: { code, message: code, ...more } });

/** A stand-in for TeamShare on loopback: REST, MCP and Socket.IO, with faults on demand. */
export class TeamShareServer extends Store {
  url = "";
  /** Each request, such as `GET /tasks/:id` or `MCP get_task`. */
  readonly calls: string[] = [];
  /** Requests that broke the contract. */
  readonly violations: string[] = [];
  mostAtOnce = 0;
  hiddenTools: string[] = [];
  #inFlight = 0;
  #faults: { pattern: RegExp; fault: Fault; times: number }[] = [];
  readonly #operations = operations(this);
  readonly #http = createServer((request, response) => void this.#serve(request, response));
  readonly #sockets = new SocketServer(this.#http);
  readonly agents = this.#sockets
    .of("/agents")
    .use((socket, next) => next(socket.handshake.auth.apiKey === this.key ? undefined : new Error("unauthorized")));

  async listen() {
    await once(this.#http.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}`;
    return this;
  }

  /** What points the CLI here. */
  get env() {
    return { TEAMSHARE_API_URL: this.url, TEAMSHARE_WS_URL: this.url.replace("http", "ws") };
  }

  close() {
    this.#http.closeAllConnections();
    return this.#sockets.close();
  }

  fail(pattern: RegExp, fault: Fault, times = 1) {
    this.#faults.push({ pattern, fault, times });
  }

  recover() {
    this.#faults = [];
  }

  #perform(name: string, input: Row) {
    const operation = this.#operations[name];
    const [status, body] = operation ? perform(this, operation, input) : [404, failure("NO_ROUTE")];
    if (!operation || (body as Row).error?.code === "VALIDATION_ERROR")
      this.violations.push(`${name}: ${JSON.stringify(body)}`);
    return [status, body] as const;
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.#inFlight);
    response.on("close", () => this.#inFlight--);
    const { pathname, searchParams } = new URL(request.url ?? "", this.url);
    const id = /[0-9a-f-]{36}/.exec(pathname)?.[0];
    const name = `${request.method} ${id ? pathname.replace(id, ":id") : pathname}`;
    const body = JSON.parse((await text(request).catch(() => "")) || "{}");
    const send = (status: number, envelope: Row) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(envelope));
    this.calls.push(name);
    // Answered at once, requests would never be seen to overlap.
    await setTimeout(2);
    const rule = this.#faults.find(({ pattern, times }) => times > 0 && pattern.test(name));
    const fault = rule && rule.times-- ? rule.fault : undefined;

    if (request.headers["x-api-key"] !== this.key)
      return send(401, failure("UNAUTHORIZED", { message: `Bad key ${request.headers["x-api-key"]}` }));
    if (typeof fault === "object") return response.writeHead(307, { Location: fault.redirect + request.url }).end();
    if (fault === "429") return send(429, failure("RATE_LIMITED", { details: { retryAfterMs: 150 } }));
    if (fault === "500" || fault === "403")
      return send(Number(fault), failure(fault === "500" ? "INTERNAL_ERROR" : "FORBIDDEN"));
    if (fault === "html")
      return response.writeHead(502, { "Content-Type": "text/html" }).end("<html><h1>Bad gateway</h1></html>");
    if (pathname === "/mcp")
      return request.method === "POST" ? this.#serveMcp(request, response, body) : send(405, failure("NO_STREAM"));
    const [status, envelope] = this.#perform(name, { ...Object.fromEntries(searchParams), ...body, ...(id && { id }) });
    if (fault === "drop") request.socket.destroy();
    else if (fault !== "hang") send(status, envelope);
  }

  /** The tools' arguments and results are not published, so they differ from one tool to the next on purpose. */
  async #serveMcp(request: IncomingMessage, response: ServerResponse, body: Row) {
    const server = new McpServer({ name: "teamshare", version: "1" });
    for (const [name, { tool, input }] of Object.entries(this.#operations)) {
      if (!tool || this.hiddenTools.includes(tool[0])) continue;
      const [toolName, idName] = tool;
      const { id, ...rest } = input.shape;
      server.registerTool(toolName, { inputSchema: idName ? { ...rest, [idName]: id } : rest }, (given: Row) => {
        this.calls.push(`MCP ${toolName}`);
        const { [idName ?? ""]: value, ...others } = given;
        const [status, envelope] = this.#perform(name, idName ? { ...others, id: value } : others) as [number, Row];
        if (status === 200 && toolName === "list_subtasks")
          return { content: [], structuredContent: { subtasks: envelope.data } };
        const bare = status === 200 && !toolName.startsWith("list_");
        return {
          isError: status !== 200,
          content: [{ type: "text" as const, text: JSON.stringify(bare ? envelope.data : envelope) }],
        };
      });
    }
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response, body);
  }
}
