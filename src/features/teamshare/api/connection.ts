import { z } from "zod";
import { isDenied, isOutage, RemoteFailure } from "./failure.ts";
import type { Mcp, Offered } from "./mcp.ts";
import { type Endpoint, type Envelope, type Method, patiently, Rest } from "./rest.ts";
import { distinct } from "./shapes.ts";

/** One operation: its REST route, and the MCP tool to try where the key is not admitted there. */
export interface Route {
  method?: Method;
  path: string;
  query?: Record<string, string | number | undefined>;
  body?: object;
  tool?: [name: string, offered: Offered];
}

const PAGE_SIZE = 100;

/** MCP's structured content is always an object, so a list or a row may come under some key of it. */
function shaped<T>(shape: z.ZodType<T>, data: unknown, path: string): T {
  const direct = shape.safeParse(data);
  if (direct.success) return direct.data;
  for (const value of data && typeof data === "object" && !Array.isArray(data) ? Object.values(data) : []) {
    const inner = shape.safeParse(value);
    if (inner.success) return inner.data;
  }
  const [issue] = direct.error.issues;
  throw new RemoteFailure(
    `TeamShare: the answer to ${path} is not as expected (${issue?.path.join(".")}: ${issue?.message}).`,
    422,
  );
}

export class Connection {
  readonly endpoint: Endpoint;
  readonly rest: Rest;
  #mcp: Promise<Mcp> | undefined;

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
    this.rest = new Rest(endpoint);
  }

  /** The SDK is large, and most runs never need it. */
  mcp(): Promise<Mcp> {
    this.#mcp ??= import("./mcp.ts").then(({ Mcp }) => new Mcp(this.endpoint));
    return this.#mcp;
  }

  async close(): Promise<void> {
    await (await this.#mcp)?.close();
  }

  async call({ method = "GET", path, query = {}, body, tool }: Route): Promise<Envelope> {
    const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
    const search = new URLSearchParams(given as [string, string][]).toString();
    try {
      return await this.rest.call(method, search ? `${path}?${search}` : path, body);
    } catch (error) {
      if (!tool || !isDenied(error)) throw error;
      const viaTool = async (): Promise<Envelope> => (await this.mcp()).call(...tool);
      return (method === "POST" ? viaTool() : patiently(viaTool)).catch((second: RemoteFailure) => {
        const status = isOutage(second) ? second.status : error.status;
        throw new RemoteFailure(`${error.message}\n${second.message}`, status, second.remoteCode ?? error.remoteCode);
      });
    }
  }

  async one<T>(shape: z.ZodType<T>, route: Route): Promise<T> {
    return shaped(shape, (await this.call(route)).data, route.path);
  }

  async page<Row>(shape: z.ZodType<Row>, route: Route, page: number): Promise<{ rows: Row[]; pages: number }> {
    const { query, tool } = route;
    const { data, pagination } = await this.call({
      ...route,
      query: { ...query, page, pageSize: PAGE_SIZE },
      tool: tool && [tool[0], { ...tool[1], "page?": page, "pageSize limit?": PAGE_SIZE }],
    });
    const rows = shaped(z.array(shape), data, route.path);
    const paging = pagination ?? (data as Envelope).pagination;
    return { rows, pages: paging?.totalPages ?? (rows.length === PAGE_SIZE ? page + 1 : page) };
  }

  /** Every page. A tool that takes no page number repeats itself, which ends the list too. */
  async all<Row extends { id: string }>(shape: z.ZodType<Row>, route: Route): Promise<Row[]> {
    let all: Row[] = [];
    for (let page = 1; ; page++) {
      const { rows, pages } = await this.page(shape, route, page);
      const before = all.length;
      all = distinct([...all, ...rows]);
      if (page >= pages || all.length === before) return all;
    }
  }
}
