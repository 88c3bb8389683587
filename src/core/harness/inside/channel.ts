import { appendFileSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, writeAtomic } from "#system/files.ts";
import { watchFolders } from "#system/watch.ts";
import type { Signal } from "../harness.ts";

// A channel is a folder that one launch shares with its supervisor. The agent's side appends signals to a log there,
// and takes the text that the supervisor offers. This folder's code runs in the agent's process or in its hooks.

export function signalLog(channel: string): string {
  return join(channel, "signals.jsonl");
}

export function emit(channel: string, signal: Signal): void {
  // The folder is gone once the seat has been launched again, and then nobody is listening.
  ifPresent(() => appendFileSync(signalLog(channel), `${JSON.stringify({ ...signal, at: Date.now() })}\n`));
}

export function offer(channel: string, text: string): void {
  writeAtomic(join(channel, "offer"), text, { durable: false });
}

export function withdrawOffer(channel: string): void {
  rmSync(join(channel, "offer"), { force: true });
}

/** Of several takers, one gets the text. */
export function takeOffer(channel: string): string | undefined {
  const taken = join(channel, `.taken-${process.pid}`);
  return ifPresent(() => {
    renameSync(join(channel, "offer"), taken);
    const text = readFileSync(taken, "utf8");
    rmSync(taken);
    return text;
  });
}

/** Takes each offer as it comes, until the function returned is called. */
export function onOffer(channel: string, take: (text: string) => void): () => void {
  const look = (): void => {
    const text = takeOffer(channel);
    if (text !== undefined) take(text);
  };
  setImmediate(look);
  return watchFolders({ folders: () => [channel], pollMs: 2000 }, look);
}

export function receiptMark(id: string): string {
  return `[team mail ${id}]`;
}

export function receiptsIn(prompt: string): string[] {
  return [...prompt.matchAll(/\[team mail (\w+)\]/g)].map((match) => match[1] as string);
}

const TELLING_ARGUMENTS = ["command", "cmd", "file_path", "filePath", "path", "pattern", "url", "query", "description"];

/** Far longer than what is shown, so that a secret is still whole when it is redacted. */
const LONGEST_CALL = 16_000;

export function describeCall(tool: string, input: unknown): string {
  const values = TELLING_ARGUMENTS.map((name) => (input as Record<string, unknown> | undefined)?.[name]);
  return `${tool} ${values.find((value) => typeof value === "string") ?? ""}`.slice(0, LONGEST_CALL);
}
