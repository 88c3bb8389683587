import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, remove } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { selfCommand } from "#system/self.ts";
import { shellQuote } from "#system/text.ts";
import { mailFolder } from "../mail/mailbox.ts";
import type { Launch, RunningAgent } from "./harness.ts";
import { offer } from "./inside/channel.ts";

// The supervisor's end of a launch's channel. The agent's end is in inside/.

/** Makes this launch's channel. It is in the seat's mail folder, which even a sandboxed hook can write. */
export function openChannel({ project, seat, folder }: Launch): string {
  // A new name each time, so that what is left of an earlier agent cannot speak for this one or take its mail.
  const channel = mailFolder(project, seat, "agent", nonce());
  remove(mailFolder(project, seat, "agent"));
  makeFolder(channel);
  writeFileSync(join(folder, "channel"), channel);
  return channel;
}

export function channelOf({ folder }: Launch): string {
  return readFileSync(join(folder, "channel"), "utf8");
}

export function offerText(agent: RunningAgent, text: string): void {
  offer(channelOf(agent), text);
}

export function hookCommand(channel: string, ...flags: string[]): string {
  return selfCommand("agent-hook", channel, ...flags)
    .map(shellQuote)
    .join(" ");
}
