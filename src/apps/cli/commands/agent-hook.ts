import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { awaitOffer, recordHook } from "#core/harness/inside/hook.ts";

/** Claude Code starts a turn with what a background hook has written to stderr, if that hook exits with this. */
const WAKE = 2;

async function agentHook(channel: string, options: { wake?: boolean }): Promise<void> {
  const payload = readFileSync(0, "utf8");
  if (!options.wake) {
    recordHook(channel, JSON.parse(payload));
    return;
  }
  const text = await awaitOffer(channel);
  if (text === undefined) return;
  process.stderr.write(text);
  process.exitCode = WAKE;
}

export function register(program: Command): void {
  program
    .command("agent-hook <channel>", { hidden: true })
    .description("record the event that an agent CLI gives on standard input")
    .option("--wake", "wait for mail instead, and wake the agent with it")
    .action(agentHook);
}
