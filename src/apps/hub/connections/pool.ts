import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { sha256 } from "#system/hash.ts";
import { type Connection, readConnections, type ShownConnection, shown } from "./store.ts";
import type { CallOptions, Upstream } from "./upstream.ts";

/** How long after it began a slow connection may hold up a list of tools. Clients are told when it arrives. */
const PATIENCE_MS = 3000;
const RETRY_AFTER_MS = 10_000;
const CHECK_MS = 10_000;
const LONGEST_NAME = 64;

export interface CheckedConnection extends ShownConnection {
  tools: string[];
  error?: string;
}

interface Entry {
  upstream: Upstream;
  tried: number;
  /** Ends when the latest attempt does, or patience with it. */
  awaited?: Promise<unknown>;
}

/** Models' APIs refuse a whole request over one tool with a longer name, or with other characters in it. */
function sharedName({ name }: Connection, tool: Tool): string {
  const full = `${name}__${tool.name}`;
  const safe = full.replace(/[^\w-]/g, "_");
  return safe === full && full.length <= LONGEST_NAME
    ? full
    : `${safe.slice(0, LONGEST_NAME - 7)}_${sha256(full).slice(0, 6)}`;
}

/** The links of one process to the shared servers. It emits `change` when their tools may have. */
export class Pool extends EventEmitter<{ change: [] }> {
  readonly #entries = new Map<string, Entry>();

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  /** Brings the links in line with the files, which any process may have changed. */
  async #current(project: Project): Promise<Entry[]> {
    // Loaded only where there is a connection: the client brings a schema validator along.
    const loaded = readConnections(project).length > 0 ? await import("./upstream.ts") : undefined;
    const connections = loaded ? readConnections(project) : [];
    for (const [name, { upstream }] of this.#entries) {
      if (connections.some((connection) => isDeepStrictEqual(connection, upstream.connection))) continue;
      this.#entries.delete(name);
      void upstream.close();
    }
    for (const connection of connections) {
      if (!loaded || this.#entries.has(connection.name)) continue;
      const upstream = new loaded.Upstream(connection, project.root, () => this.emit("change"));
      this.#entries.set(connection.name, { upstream, tried: 0 });
    }
    return [...this.#entries.values()];
  }

  async tools(project: Project): Promise<Tool[]> {
    const entries = await this.#current(project);
    for (const entry of entries.filter(({ tried }) => Date.now() - tried > RETRY_AFTER_MS)) {
      const attempt = entry.upstream.connect().catch(() => {});
      entry.awaited ??= Promise.race([attempt, delay(PATIENCE_MS, undefined, { ref: false })]);
      entry.tried = Date.now();
    }
    await Promise.all(entries.map(({ awaited }) => awaited));
    return entries.flatMap(({ upstream: { connection, tools } }) =>
      tools.map((tool) => ({ ...tool, name: sharedName(connection, tool), execution: undefined })),
    );
  }

  /** Undefined when no connection has that name. */
  async call(
    project: Project,
    name: string,
    input: unknown,
    options: CallOptions,
  ): Promise<CallToolResult | undefined> {
    const [prefix, ...rest] = name.split("__");
    const { upstream } =
      (await this.#current(project)).find((entry) => entry.upstream.connection.name === prefix) ?? {};
    if (!upstream || rest.length === 0) return undefined;
    if (upstream.tools.length === 0 && !upstream.error) await upstream.connect().catch(() => {});
    const tool = upstream.tools.find((known) => sharedName(upstream.connection, known) === name);
    return upstream.call(tool?.name ?? rest.join("__"), input, options);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#entries.values()].map(({ upstream }) => upstream.close()));
    this.#entries.clear();
  }
}

/** Connects to each shared server, or to the one named, just to see how it is. */
export async function checkConnections(project: Project, only?: string): Promise<CheckedConnection[]> {
  authorize(project, "manageHub");
  const { Upstream } = await import("./upstream.ts");
  const check = async (connection: Connection): Promise<CheckedConnection> => {
    const upstream = new Upstream(connection, project.root, () => {});
    const slow = delay(CHECK_MS, "It has not answered yet.", { ref: false });
    const tried = upstream.connect().then(
      () => undefined,
      () => upstream.error,
    );
    const error = await Promise.race([tried, slow]);
    await upstream.close();
    return { ...shown(connection), tools: upstream.tools.map((tool) => sharedName(connection, tool)), error };
  };
  const wanted = readConnections(project).filter(({ name }) => only === undefined || name === only);
  return Promise.all(wanted.map(check));
}
