import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { startTunnel, stopTunnel, tunnelStatus } from "../../hub/tunnel.ts";
import { reading } from "../action.ts";
import { type Answer, changed, next, unchanged } from "../output.ts";

async function start(project: Project): Promise<Answer> {
  const tunnel = await startTunnel(project).finally(project.observer.step("Starting cloudflared"));
  const text = (tunnel.changed ? changed : unchanged)(`The hub is public at ${tunnel.url}/mcp`);
  return { json: tunnel, text: `${text}\n${next("It stays so until you run: team hub tunnel stop")}` };
}

async function stop(project: Project): Promise<Answer> {
  const tunnel = await stopTunnel(project);
  return { json: tunnel, text: tunnel.changed ? changed("Stopped the tunnel.") : unchanged("No tunnel is running.") };
}

function status(project: Project): Answer {
  const tunnel = tunnelStatus(project);
  const off = `No tunnel is running.\n${next("Start one: team hub tunnel start")}`;
  return { json: tunnel, text: tunnel.running ? `The hub is public at ${tunnel.url}/mcp` : off };
}

async function run(project: Project): Promise<never> {
  await (await import("../../server/tunnel-listener.ts")).serveTunnel(project);
  process.exit();
}

export function registerTunnel(hub: Command): void {
  const tunnel = hub.command("tunnel").description("a public address for cloud agents, through cloudflared");
  tunnel.command("status").description("show the tunnel's address").action(reading(status));
  tunnel.command("start").description("open the tunnel").action(reading(start));
  tunnel.command("stop").description("close the tunnel").action(reading(stop));
  tunnel.command("run", { hidden: true }).action(reading(run));
}
