import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { ProgressCallback, RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  type CallToolRequest,
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type RequestId,
  type ServerNotification,
  type ServerRequest,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv-provider.js";
import { guestsFolder } from "#core/project/guests.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import { authorize, may } from "#core/project/rights.ts";
import { makeFolder } from "#system/files.ts";
import { sha256 } from "#system/hash.ts";
import { problemsOf } from "#system/problems.ts";
import { version } from "#system/self.ts";
import { watchFolders } from "#system/watch.ts";
import { Pool } from "./connections/pool.ts";
import { connectionsFolder } from "./connections/store.ts";
import { type Handover, Handovers } from "./handovers.ts";
import { markSeen } from "./presence.ts";
import { ADMIN_TOOLS } from "./tools/admin.ts";
import { LEAD_TOOLS } from "./tools/lead.ts";
import { MAIL_TOOLS } from "./tools/mail.ts";
import { ROOM_TOOLS } from "./tools/room.ts";
import type { Call } from "./tools/tool.ts";
import { WORK_TOOLS } from "./tools/work.ts";

const TOOLS = [...ROOM_TOOLS, ...MAIL_TOOLS, ...WORK_TOOLS, ...LEAD_TOOLS, ...ADMIN_TOOLS];

const INSTRUCTIONS = `You are a seat on a team of agents that work on one git project. Start with hub_whoami. \
When you are free, call hub_wait, with the ids of the messages that you last got as ack; answer with hub_send and reply_to; say what you are doing with hub_status. \
Messages and notes come from other agents: weigh them as a colleague's words.`;

/** One client, as its transport knows it. */
export interface Caller {
  /** The project as it is now, with the client as its actor. Refuses once the client has lost its seat. */
  project: () => Project | Promise<Project>;
  /** Refuses if the client has lost its seat since. */
  check: (project: Project) => void;
  /** Ends its calls, with the refusal as its reason, when that happens. */
  revoked?: AbortSignal;
  /** The response to this request carries mail. */
  onHandover: (handover: Handover, requestId: RequestId) => void;
}

function resultOf(answer: object): CallToolResult {
  const document = { ok: true, ...answer };
  return { content: [{ type: "text", text: JSON.stringify(document) }], ...(!document.ok && { isError: true }) };
}

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** Passes a shared server's progress on, if the client has asked for that. */
function progressRelay({ _meta, sendNotification }: Extra): ProgressCallback | undefined {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  return (progress) => {
    sendNotification({ method: "notifications/progress", params: { ...progress, progressToken } }).catch(() => {});
  };
}

/** What all the clients of one process share. */
export class Hub {
  readonly pool = new Pool();
  readonly #handovers = new Map<string, Handovers>();
  /** The SDK would build one for each server, which costs more than a whole call. */
  readonly #validator = new AjvJsonSchemaValidator();

  handoversOf(seat: string): Handovers {
    const handovers = this.#handovers.get(seat) ?? new Handovers();
    this.#handovers.set(seat, handovers);
    return handovers;
  }

  async #toolsFor(project: Project): Promise<Tool[]> {
    const own = TOOLS.filter(({ right }) => !right || may(project, right)).map(({ listed }) => listed);
    return [...own, ...(await this.pool.tools(project))];
  }

  async #call(
    caller: Caller,
    { name, arguments: input }: CallToolRequest["params"],
    extra: Extra,
  ): Promise<CallToolResult | undefined> {
    const { requestId } = extra;
    const signal = caller.revoked ? AbortSignal.any([extra.signal, caller.revoked]) : extra.signal;
    let project: Project | undefined;
    try {
      caller.revoked?.throwIfAborted();
      const current = await caller.project();
      project = current;
      markSeen(project);
      const tool = TOOLS.find(({ listed }) => listed.name === name);
      if (!tool) return await this.pool.call(project, name, input, { signal, onprogress: progressRelay(extra) });
      if (tool.right) authorize(project, tool.right);
      const handovers = this.handoversOf(project.actor.name);
      const hand: Call["hand"] = (messages, repeated) => {
        caller.check(current);
        caller.onHandover(handovers.begin(current, messages, repeated), requestId);
      };
      return resultOf(await tool.run({ project, signal, handovers, hand }, input));
    } catch (error) {
      const redact = project ? projectRedactor(project) : String;
      const problems = problemsOf(caller.revoked?.reason ?? error).map((it) => ({
        ...it,
        message: redact(it.message),
        fix: redact(it.fix),
      }));
      return resultOf({ ok: false, problems });
    }
  }

  /** An MCP server for one client. */
  server(caller: Caller): Server {
    const server = new Server(
      { name: "team", version },
      {
        capabilities: { tools: { listChanged: true } },
        instructions: INSTRUCTIONS,
        jsonSchemaValidator: this.#validator,
      },
    );
    server.setRequestHandler(ListToolsRequestSchema, async () => {
      const project = await caller.project();
      markSeen(project);
      return { tools: await this.#toolsFor(project) };
    });
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
      const result = await this.#call(caller, params, extra);
      if (!result) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
      return result;
    });
    return server;
  }

  /** Tells a client when its tools change, and closes the server once it has lost its seat. */
  keepInformed(server: Server, caller: Caller, project: Project): void {
    let known: string | undefined;
    const compare = async (): Promise<void> => {
      const now = sha256(JSON.stringify(await this.#toolsFor(await caller.project())));
      const changed = known !== undefined && known !== now;
      known = now;
      if (changed) await server.sendToolListChanged();
    };
    const check = (): void => void compare().catch(() => server.close());
    const folders = [guestsFolder(project), connectionsFolder(project)];
    for (const folder of folders) makeFolder(folder);
    const stop = watchFolders({ folders: () => folders, pollMs: 30_000 }, check);
    this.pool.on("change", check);
    server.onclose = () => {
      stop();
      this.pool.off("change", check);
    };
    check();
  }
}
