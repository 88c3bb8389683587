import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  McpError,
  type Tool,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { errorMessage, refuse } from "#system/problems.ts";
import { sendSignal } from "#system/process-tree.ts";
import { version } from "#system/self.ts";
import { oneLine } from "#system/text.ts";
import { credentialFilter } from "./credentials.ts";
import type { Connection } from "./store.ts";

const CONNECT_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 5 * 60_000;
const MOST_PAGES = 20;

export type CallOptions = Pick<RequestOptions, "signal" | "onprogress">;

/** Most servers end when their input does. This is for the others. */
const children = new Set<StdioClientTransport>();
process.on("exit", () => {
  for (const { pid } of children) if (pid) sendSignal(pid, "SIGTERM");
});

/** Our link to one shared server. It is made on demand, and made again after a failure. */
export class Upstream {
  readonly connection: Connection;
  /** As last listed, so that an outage does not take them from agents who know them. */
  tools: Tool[] = [];
  error: string | undefined;
  readonly #cwd: string;
  readonly #onChange: () => void;
  readonly #hide: <T>(value: T) => T;
  #link: { client: Client; ready: Promise<void> } | undefined;

  constructor(connection: Connection, cwd: string, onChange: () => void) {
    this.connection = connection;
    this.#cwd = cwd;
    this.#onChange = onChange;
    this.#hide = credentialFilter(connection);
  }

  #describe(error: unknown): string {
    const cause = error instanceof Error && error.cause ? `: ${errorMessage(error.cause)}` : "";
    return oneLine(this.#hide(errorMessage(error) + cause), 300);
  }

  async #list(client: Client): Promise<void> {
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MOST_PAGES); page++) {
      const request = { method: "tools/list", params: { cursor } };
      const listed = await client.request(request, ListToolsResultSchema, { timeout: CONNECT_TIMEOUT_MS });
      tools.push(...listed.tools);
      cursor = listed.nextCursor;
    }
    this.tools = tools.map((tool) => ({ ...this.#hide(tool), name: tool.name }));
    this.#onChange();
  }

  async #open(client: Client): Promise<void> {
    const { url = "", headers, command: [command, ...args] = [], env } = this.connection;
    const child = command && new StdioClientTransport({ command, args, env, cwd: this.#cwd, stderr: "ignore" });
    if (child) children.add(child);
    client.onclose = () => {
      if (child) children.delete(child);
      if (this.#link?.client === client) this.#link = undefined;
    };
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#list(client));
    try {
      const transport = child || new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
      await client.connect(transport, { timeout: CONNECT_TIMEOUT_MS });
      await this.#list(client);
      this.error = undefined;
    } catch (error) {
      this.error = this.#describe(error);
      void this.#drop(client);
      throw error;
    }
  }

  async #drop(client: Client | undefined): Promise<void> {
    if (this.#link?.client === client) this.#link = undefined;
    await client?.close().catch(() => {});
  }

  async connect(): Promise<Client> {
    if (!this.#link) {
      const client = new Client({ name: "team", version });
      this.#link = { client, ready: this.#open(client) };
    }
    const { client, ready } = this.#link;
    await ready;
    return client;
  }

  async call(name: string, input: unknown, options: CallOptions, mayRetry = true): Promise<CallToolResult> {
    let client: Client | undefined;
    try {
      client = await this.connect();
      const request = { method: "tools/call", params: { name, arguments: input } };
      const { signal, onprogress } = options;
      const told: CallOptions["onprogress"] = onprogress && ((progress) => onprogress(this.#hide(progress)));
      const limits = { signal, onprogress: told, timeout: CALL_TIMEOUT_MS, resetTimeoutOnProgress: true };
      return this.#hide(await client.request(request, CallToolResultSchema, limits));
    } catch (error) {
      const status = error instanceof StreamableHTTPError ? error.code : undefined;
      // A server that has restarted no longer knows our session, and has run nothing.
      const forgotten = client && (status === 400 || status === 404);
      if (client && forgotten) void this.#drop(client);
      if (forgotten && mayRetry) return this.call(name, input, options, false);
      const fix = error instanceof McpError && client ? "Check the call, and try again." : "Try again later.";
      const message = `The connection ${this.connection.name} failed: ${this.#describe(error)}`;
      return refuse("connection-failed", message, fix);
    }
  }

  close(): Promise<void> {
    return this.#drop(this.#link?.client);
  }
}
