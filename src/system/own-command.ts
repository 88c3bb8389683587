import { type ExecOptions, exec } from "./exec.ts";
import { type Problem, refuse } from "./problems.ts";
import { selfCommand } from "./self.ts";
import { oneLine } from "./text.ts";

/** What every command prints with `--json`. */
export interface CommandDocument extends Record<string, unknown> {
  ok: boolean;
  problems?: Problem[];
}

/** Runs one of our own commands in a process of its own, and gives its document whether it succeeded or not. */
export async function runOwnCommand([command = "", ...args]: string[], options: ExecOptions): Promise<CommandDocument> {
  // A subcommand comes as one word with its parent, such as "pulse up", since the flag must follow both.
  const [program, ...words] = selfCommand(...command.split(" "), "--json", ...args);
  const { stdout, stderr } = await exec(program, words, options);
  try {
    return JSON.parse(stdout.toString());
  } catch {
    const message = `team ${command} ended without an answer. ${oneLine(stderr.slice(-300))}`;
    return refuse("interrupted", message.trim(), "Nothing is lost. Ask for the same again.");
  }
}
