import type { Command } from "commander";
import { version } from "#system/self.ts";
import { answering } from "../action.ts";
import type { Answer } from "../output.ts";

async function commands(): Promise<Answer> {
  const { commandReference, referenceMarkdown } = await import("../reference.ts");
  const groups = await commandReference();
  return { json: { groups }, text: () => referenceMarkdown(groups) };
}

export function register(program: Command): void {
  program
    .command("version")
    .description("print the version")
    .action(answering(() => ({ json: { version, node: process.versions.node }, text: version })));

  program.command("commands").description("print every command with its options").action(answering(commands));
}
