import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { reading } from "../action.ts";

async function mcp(project: Project, { as }: { as?: string }): Promise<undefined> {
  await (await import("../../hub/stdio.ts")).serveStdio(project, as);
}

export function register(program: Command): void {
  program
    .command("mcp")
    .description("serve the hub's tools to one MCP client, on standard input and output")
    .option("--as <seat>", "be this seat, and not the caller's own")
    .action(reading(mcp));
}
