import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ExecResult, exec } from "#system/exec.ts";
import { readText, writeAtomic } from "#system/files.ts";
import { refuse } from "#system/problems.ts";
import { packagePath } from "#system/self.ts";
import { mailFolder } from "../mail/mailbox.ts";
import { configuredCommand } from "./command.ts";
import type { Launch } from "./harness.ts";

// What the command lines of all agent CLIs have in common: the program, its flags, the model and the prompt.

export const PM_SKILL: string = packagePath("skills", "teamsmith");

/** The CLI as the seat starts it, with these arguments. */
export function cliCommand({ config }: Launch, program: string, args: string[]): [string, ...string[]] {
  const { command } = config;
  const forwarding = typeof command === "string" && !/\$\{?[@*]/.test(command) ? `${command} "$@"` : command;
  return [...(configuredCommand({ ...config, command: forwarding }) ?? [program]), ...args];
}

/** Asks the seat's CLI something, outside its window. */
export function runCli(launch: Launch, program: string, words: string[], timeoutMs: number): Promise<ExecResult> {
  const [file, ...args] = cliCommand(launch, program, words);
  return exec(file, args, { cwd: launch.cwd, env: launch.env, timeoutMs });
}

function flagsOfSeat({ config }: Launch): (string | undefined)[] {
  return config.args.map((arg) => arg.split("=")[0]);
}

/** For a flag that would take the place of our hooks or rules. */
export function refuseSeatFlag(launch: Launch, flag: string, instead: string): void {
  if (!flagsOfSeat(launch).includes(flag)) return;
  const message = `${flag} in the args of ${launch.seat} would replace what team gives to ${launch.config.harness}.`;
  refuse("reserved-flag", message, `Take it out of the config, and use ${instead}.`);
}

/**
 * Our flags and then the seat's `args`. A key lists one flag's spellings, and a flag that the seat gives itself is left
 * out, since some CLIs refuse to hear it twice.
 */
export function withSeatArgs(launch: Launch, flags: Record<string, string | boolean | undefined>): string[] {
  const given = flagsOfSeat(launch);
  const ours = Object.entries(flags).flatMap(([key, value]) => {
    const spellings = key.split(" ") as [string, ...string[]];
    if (!value || spellings.some((spelling) => given.includes(spelling))) return [];
    return value === true ? [spellings[0]] : [spellings[0], value];
  });
  return [...ours, ...launch.config.args];
}

/** Splits `vendor/model:effort`. Other colons, as in `ollama/qwen:7b`, belong to the name. */
export function modelOf({ model }: Launch, ownVendor?: string): { name?: string; effort?: string } {
  const [, name, effort] = /^(.+?)(?::(off|none|minimal|low|medium|high|xhigh|max))?$/.exec(model ?? "") ?? [];
  return { name: ownVendor && name?.startsWith(`${ownVendor}/`) ? name.slice(ownVendor.length + 1) : name, effort };
}

export function promptText({ promptFile, seat }: Launch): string {
  const text = readFileSync(promptFile, "utf8");
  if (seat !== "pm" || text.includes(PM_SKILL)) return text;
  return `${text.trimEnd()}\n\nYour skill is ${join(PM_SKILL, "SKILL.md")}. Read it first.\n`;
}

/** Linux allows one argument 128 KiB. */
const LONGEST_ARGUMENT = 100_000;

function promptPointer(launch: Launch): string {
  const file = mailFolder(launch.project, launch.seat, "long", "prompt.md");
  writeAtomic(file, promptText(launch), { durable: false });
  return `Your instructions are in ${file}. Read that file to its end, then follow them.`;
}

/** The prompt as one argument: itself, or where to read it if it is too long or could pass for a command. */
export function promptArgument(launch: Launch): string {
  const text = promptText(launch);
  return Buffer.byteLength(text) <= LONGEST_ARGUMENT && !/^\s*[-/!@]|\0/.test(text) ? text : promptPointer(launch);
}

/** Has the supervisor type where the prompt is, once the CLI has come to rest. */
export function typePromptLater(launch: Launch): void {
  writeFileSync(join(launch.folder, "opening"), promptPointer(launch));
}

export function lineToOpenWith({ folder }: Launch): string | undefined {
  return readText(join(folder, "opening"));
}
