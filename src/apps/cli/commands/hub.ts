import type { Command } from "commander";
import { registerConnections } from "../hub/connections.ts";
import { registerGuests } from "../hub/guests.ts";
import { registerSignIns } from "../hub/sign-ins.ts";
import { registerStatus } from "../hub/status.ts";
import { registerTunnel } from "../hub/tunnel.ts";

export function register(program: Command): void {
  const hub = program.command("hub").description("guest seats for any MCP agent, shared connections and the tunnel");
  for (const add of [registerStatus, registerGuests, registerSignIns, registerConnections, registerTunnel]) add(hub);
}
