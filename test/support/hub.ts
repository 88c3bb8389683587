import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { listFolder } from "../../src/system/files.ts";
import { type Sandbox, TEAM } from "./sandbox.ts";

/** Starts `team serve` on a free port, unless arguments are given, and gives its line. */
export async function serve(box: Sandbox, ...args: string[]) {
  const { child, seen, done } = box.start(["serve", "--json", ...(args.length > 0 ? args : ["--port", "0"])]);
  await Promise.race([once(child.stdout, "data"), done]);
  return { ...JSON.parse(seen.stdout), child, done, seen };
}

export function addGuest(box: Sandbox, name: string, ...flags: string[]) {
  return box.json("hub", "add", name, ...flags);
}

/** The official client, as an agent. */
export class Agent {
  readonly client = new Client({ name: "test", version: "1" });

  async connect(transport: Transport) {
    await this.client.connect(transport);
    return this;
  }

  /** The document that a hub tool gives. */
  async call(name: string, input: object = {}, signal?: AbortSignal) {
    const result = await this.client.callTool({ name, arguments: { ...input } }, undefined, { signal });
    return JSON.parse(result.content[0].text);
  }

  async texts(name = "hub_inbox", input: object = {}): Promise<string[]> {
    return (await this.call(name, input)).messages.map(({ text }) => text);
  }

  async tools() {
    return (await this.client.listTools()).tools.map(({ name }) => name);
  }

  close() {
    return this.client.close();
  }
}

export function overHttp(url: string, token: string, options: object = {}) {
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  return new Agent().connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit, ...options }));
}

export function overStdio(box: Sandbox, args: string[] = [], env: object = {}) {
  const server = { command: process.execPath, args: [TEAM, "mcp", ...args], cwd: box.root };
  return new Agent().connect(new StdioClientTransport({ ...server, env: { ...box.env, ...env } as never }));
}

export function isWaiting(box: Sandbox, seat: string) {
  return listFolder(box.state("mail", seat, "listening")).length > 0;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** One request with exactly these headers: `fetch` would not send another Host. */
export function ask(url: string, method = "GET", headers: object = {}, body?: string) {
  return new Promise<Reply>((resolve, reject) => {
    const request = httpRequest(url, { method, headers: { ...headers }, agent: false }, async (response) => {
      const chunks = await response.toArray().catch(() => []);
      resolve({ status: response.statusCode ?? 0, headers: response.headers as never, body: chunks.join("") });
    });
    request.on("upgrade", (_response, socket) =>
      resolve({ status: 101, headers: {}, body: String(!socket.destroy()) }),
    );
    request.on("error", reject).end(body);
  });
}

export const MCP_HEADERS = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };

export function toolCall(name: string, input: object = {}) {
  return JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
}

/** A stand-in that prints what cloudflared prints, notes the address that it was given, and opens nothing. */
export function fakeCloudflared(box: Sandbox) {
  const cloudflared = `#!/bin/sh
for last; do :; done
echo "$last" > "$HOME/tunnel-target"
echo "INF Requesting new quick Tunnel on trycloudflare.com..." >&2
echo "INF |  https://calm-test-name.trycloudflare.com  |" >&2
exec sleep 600
`;
  box.write({ cloudflared }, box.bin);
  return { host: "calm-test-name.trycloudflare.com", target: () => box.read(`${box.home}/tunnel-target`).trim() };
}
