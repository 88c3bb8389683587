import { z } from "zod";
import { STATUSES } from "#core/ledger/task.ts";
import { readContext } from "#core/mail/context.ts";
import { currentLedger } from "#core/overview/current-ledger.ts";
import { checkConnections } from "../connections/pool.ts";
import { addConnection, removeConnection } from "../connections/store.ts";
import { addGuest, changeGuest, removeGuest } from "../guests.ts";
import { changeHubSettings } from "../settings.ts";
import { CLIENT_KINDS } from "../snippets.ts";
import { hubStatus } from "../status.ts";
import { startTunnel, stopTunnel, tunnelStatus } from "../tunnel.ts";
import { type HubTool, tool } from "./tool.ts";

const right = "manageHub";
const name = z.string();
const texts = z.record(z.string(), z.string()).optional();

export const ADMIN_TOOLS: HubTool[] = [
  tool("hub_overview", {
    description: "The whole hub: its address, seats, tasks by status, notes, connections and tunnel.",
    right,
    effect: "reads",
    run: async ({ project }) => {
      const { tasks } = await currentLedger(project);
      const counts = STATUSES.map((status) => [status, tasks.filter((task) => task.status === status).length]);
      const { requests, ...status } = await hubStatus(project);
      const notes = readContext(project).map(({ key }) => key);
      return { ...status, tasks: Object.fromEntries(counts), notes, signInsAwaitingOwner: requests.length };
    },
  }),

  tool("hub_add_agent", {
    description: "Add a guest seat. Returns the join link to hand to its agent.",
    input: { name, kind: z.enum(CLIENT_KINDS).optional(), admin: z.boolean().optional() },
    right,
    run: async ({ project }, input) => {
      const { guest, joinUrl, joinExpires } = await addGuest(project, input);
      return { name: guest.name, role: guest.role, joinUrl, joinExpires };
    },
  }),

  tool("hub_remove_agent", {
    description: "Remove a guest seat and revoke its tokens. Returns the open tasks that it leaves.",
    input: { name },
    right,
    run: async ({ project }, input) => {
      const { guest, tasks } = await removeGuest(project, input.name);
      return { name: guest.name, tasks };
    },
  }),

  tool("hub_set_role", {
    description: "Make a guest an admin or a member.",
    input: { name, role: z.enum(["member", "admin"]) },
    right,
    run: async ({ project }, input) => {
      const guest = await changeGuest(project, input.name, { admin: input.role === "admin" });
      return { name: guest.name, role: guest.role };
    },
  }),

  tool("hub_add_connection", {
    description: "Share an MCP server: its tools appear to all as NAME__tool. Only the owner may give a command.",
    input: { name, url: z.string().optional(), headers: texts, command: z.array(z.string()).optional(), env: texts },
    right,
    run: async ({ project }, input) => {
      const [connection] = await checkConnections(project, addConnection(project, input).name);
      return { connection };
    },
  }),

  tool("hub_remove_connection", {
    description: "Stop sharing an MCP server.",
    input: { name },
    right,
    run: ({ project }, input) => ({ connection: removeConnection(project, input.name) }),
  }),

  tool("hub_tunnel", {
    description: "Start, stop or see the public tunnel, through which cloud agents reach the hub.",
    input: { action: z.enum(["start", "stop", "status"]).default("status") },
    right,
    run: ({ project }, { action }) => ({ start: startTunnel, stop: stopTunnel, status: tunnelStatus })[action](project),
  }),

  tool("hub_settings", {
    description: "See or change the hub's name and public URL. An empty text clears one.",
    input: { name: name.optional(), public_url: z.string().optional() },
    right,
    run: ({ project }, input) => changeHubSettings(project, { name: input.name, publicUrl: input.public_url }),
  }),
];
