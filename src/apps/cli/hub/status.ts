import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { count, elapsed } from "#system/text.ts";
import { type Presence, teamPresence } from "../../hub/presence.ts";
import { changeHubSettings } from "../../hub/settings.ts";
import { hubStatus } from "../../hub/status.ts";
import { reading } from "../action.ts";
import { type Answer, type Cell, columns, next } from "../output.ts";
import { requestsText } from "./sign-ins.ts";

function presenceCell({ online, waiting, lastSeen }: Presence): Cell {
  if (online) return ["green", waiting ? "listening" : "online"];
  return ["dim", lastSeen ? `away ${elapsed(Date.now() - Date.parse(lastSeen))}` : "away"];
}

function agentsText(agents: Presence[]): string {
  const rows = agents.map((seat): Cell[] => [
    ["bold", seat.name],
    seat.role + (seat.trusted ? ", trusted" : ""),
    ["dim", seat.kind ?? ""],
    presenceCell(seat),
    seat.state,
    ["cyan", seat.task ?? ""],
    ["yellow", seat.unread > 0 ? `${seat.unread} unread` : ""],
    seat.doing ?? "",
  ]);
  return columns(rows) + (agents.some(({ guest }) => guest) ? "" : `\n${next("Add a guest: team hub add NAME")}`);
}

async function agents(project: Project): Promise<Answer> {
  const all = await teamPresence(project);
  return { json: { agents: all }, text: agentsText(all) };
}

async function status(project: Project): Promise<Answer> {
  const state = await hubStatus(project);
  const { server, tunnel, connections, requests } = state;
  const guests = state.agents.filter(({ guest }) => guest);
  const rows: [string, string][] = [
    ["hub", state.name],
    ["server", server.running ? `${server.url}/mcp` : "not running; start it: team serve"],
    ["tunnel", tunnel.running ? `${tunnel.url}/mcp` : "off"],
    ["seats", `${count(guests.length, "guest")}, ${guests.filter(({ online }) => online).length} online`],
    ["connections", connections.map(({ name }) => name).join(", ") || "none"],
  ];
  const table = columns(rows.map(([name, value]) => [["dim", name], value]));
  return { json: state, text: requests.length > 0 ? `${table}\n\n${requestsText(requests)}` : table };
}

async function settings(project: Project, options: { name?: string; publicUrl?: string }): Promise<Answer> {
  const now = await changeHubSettings(project, options);
  return { json: now, text: columns(Object.entries(now).map(([key, value]) => [["dim", key], value ?? "none"])) };
}

export function registerStatus(hub: Command): void {
  hub.command("status").description("show the hub at a glance").action(reading(status));
  hub.command("agents").description("list every seat, with its presence").action(reading(agents));
  hub
    .command("settings")
    .description("show or change the hub's name and public address")
    .option("--name <name>", "what invitations call the team")
    .option("--public-url <url>", 'where your own proxy reaches the server; "" for none')
    .action(reading(settings));
}
