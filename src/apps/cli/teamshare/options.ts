import { type Command, InvalidArgumentError } from "commander";
import { authorize } from "#core/project/rights.ts";
import { actorOutsideProjects } from "#core/project/seats.ts";
import type { Account, AccountOptions } from "#features/teamshare/account.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { answering } from "../action.ts";
import { portNumber, readStandardInput } from "../arguments.ts";
import type { Answer } from "../output.ts";

/** Takes an id, or the address of the page that ends in it. */
export function remoteId(typed: string): string {
  const id = /^(?:https?:\/\/[^?#]*\/)?([\w-]{1,64})\/?(?:[?#].*)?$/.exec(typed.trim())?.[1];
  // Commander would repeat the value, which may be a key in the wrong place.
  if (typed.trim().startsWith("ts_")) refuse(USAGE, "A key was given where an id belongs.", "Give the key with --key.");
  if (!id) throw new InvalidArgumentError("Give the id as TeamShare shows it.");
  return /^[0-9a-f-]{36}$/i.test(id) ? id.toLowerCase() : id;
}

export function decimal(value: string): string {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(value)) throw new InvalidArgumentError("Give a number.");
  return value;
}

export function withAccountOptions(command: Command): Command {
  return command
    .option("--agent <id>", "the agent, where several are connected", remoteId)
    .option("--key <key>", "its key, in place of the stored one; - reads it from standard input")
    .option("--api-url <url>", "the address of TeamShare's API");
}

export function withModelOptions(command: Command): Command {
  return command
    .option("--model <id>", "the model, such as provider:name")
    .option("--temperature <number>", "the built-in agent's temperature", decimal)
    .option("--max-tokens <number>", "the longest answer of the built-in agent", decimal)
    .option("--cwd <folder>", "work in this repository, this once, in place of the linked one");
}

export interface PortFlag {
  port?: number;
}

export function withPortOption(command: Command): Command {
  return command.option("--port <port>", "the probe's port", portNumber);
}

export async function typedKey(key: string | undefined): Promise<string | undefined> {
  const text = key === "-" ? (await readStandardInput("message")).trim() : key?.trim();
  return text === "" ? refuse(USAGE, "The key is empty.", "Give it after --key, or pipe it to --key -") : text;
}

type Run<Args extends unknown[]> = (...args: Args) => Promise<Answer | undefined>;

/** These commands reach beyond any one project, so no worker's seat may run them, from whatever folder. */
export function managing<Args extends unknown[]>(run: Run<Args>): ReturnType<typeof answering> {
  return answering((...args: Args) => {
    authorize({ actor: actorOutsideProjects() }, "configure");
    return run(...args);
  });
}

/** An action that talks to TeamShare as an agent. */
export function asAgent<Options extends AccountOptions>(
  run: (account: Account, options: Options, command: Command) => Promise<Answer | undefined>,
): ReturnType<typeof answering> {
  return managing(async (options: Options, command: Command) => {
    const { withAccount } = await import("#features/teamshare/account.ts");
    return withAccount({ ...options, key: await typedKey(options.key) }, (account) => run(account, options, command));
  });
}

/** False where nobody is there to ask. */
export async function confirmed(message: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message, initialValue: false, output: process.stderr })) === true;
}
