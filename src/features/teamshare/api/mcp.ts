import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { type CallToolResult, ErrorCode, McpError, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { errorMessage } from "#system/problems.ts";
import { version } from "#system/self.ts";
import { oneLine } from "#system/text.ts";
import { RemoteFailure } from "./failure.ts";
import { type Endpoint, type Envelope, TIMEOUT_MS } from "./rest.ts";

/** Values by the names that a tool may know them under, such as `"taskId id"`. A name ending in ? may be left out. */
export type Offered = Record<string, unknown>;

function fold(name: string): string {
  return name.replace(/[_?-]/g, "").toLowerCase();
}

/** The tools' argument names are not published, so ours are matched against each tool's own schema. */
function argumentsFor({ name, inputSchema }: Tool, offered: Offered): Record<string, unknown> {
  const names = Object.keys(inputSchema.properties ?? {});
  const filled: Record<string, unknown> = {};
  const lacking: string[] = [];
  for (const [spellings, value] of Object.entries(offered)) {
    const [match] = spellings.split(" ").flatMap((ours) => names.filter((theirs) => fold(theirs) === fold(ours)));
    if (match) filled[match] = value;
    else if (value !== undefined && !spellings.endsWith("?")) lacking.push(`takes no ${spellings.split(" ")[0]}`);
  }
  lacking.push(...(inputSchema.required ?? []).filter((key) => filled[key] === undefined).map((key) => `needs ${key}`));
  if (lacking.length > 0) throw new RemoteFailure(`The MCP tool ${name} ${lacking.join(" and ")}.`, 404);
  return filled;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function statusOf(error: unknown): number {
  if (error instanceof StreamableHTTPError) return Math.max(error.code ?? 0, 0);
  const lost = [ErrorCode.RequestTimeout, ErrorCode.ConnectionClosed, ErrorCode.InternalError];
  return error instanceof McpError && !lost.includes(error.code) ? 403 : 0;
}

/** TeamShare's MCP server, for what REST does not allow a key. */
export class Mcp {
  readonly #endpoint: Endpoint;
  #session: Promise<{ client: Client; tools: Tool[] }> | undefined;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  async toolNames(): Promise<string[]> {
    return (await this.#open()).tools.map(({ name }) => name);
  }

  async call(name: string, offered: Offered = {}): Promise<Envelope> {
    const { client, tools } = await this.#open();
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) throw new RemoteFailure(`TeamShare offers this key no MCP tool ${name}.`, 404);
    const request = { name, arguments: argumentsFor(tool, offered) };
    const result = (await client.callTool(request, undefined, { timeout: TIMEOUT_MS }).catch((error) => {
      // The server may have forgotten our session, so the next call opens another.
      if (!(error instanceof McpError)) void this.close();
      return this.#fail(name, errorMessage(error), statusOf(error));
    })) as CallToolResult;
    const text = result.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
    const data = result.structuredContent ?? parsed(text);
    const answer = (typeof (data as Envelope)?.success === "boolean" ? data : { data }) as Envelope;
    if (!result.isError && answer.success !== false) return answer;
    const { code, message = text } = answer.error ?? {};
    return this.#fail(name, message, code === "RATE_LIMITED" ? 429 : 403, code);
  }

  async close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.then(({ client }) => client.close()).catch(() => {});
  }

  #fail(what: string, why: string, status: number, code?: string): never {
    throw new RemoteFailure(`TeamShare: MCP ${what} failed: ${oneLine(this.#endpoint.redact(why), 300)}`, status, code);
  }

  #open(): Promise<{ client: Client; tools: Tool[] }> {
    this.#session ??= this.#connect().catch((error) => {
      this.#session = undefined;
      return this.#fail("tools/list", errorMessage(error), statusOf(error));
    });
    return this.#session;
  }

  async #connect(): Promise<{ client: Client; tools: Tool[] }> {
    const { apiUrl, key } = this.#endpoint;
    const client = new Client({ name: "team", version });
    const transport = new StreamableHTTPClientTransport(new URL(`${apiUrl}/mcp`), {
      requestInit: { headers: { "X-Api-Key": key } },
      // A redirect would take the key along.
      fetch: (url, init) => fetch(url, { ...init, redirect: "manual" }),
    });
    await client.connect(transport, { timeout: TIMEOUT_MS });
    const tools: Tool[] = [];
    let cursor: string | undefined;
    do {
      const page = await client.listTools({ cursor });
      tools.push(...page.tools);
      cursor = page.nextCursor;
    } while (cursor);
    return { client, tools };
  }
}
