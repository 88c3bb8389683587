import { Argument, type Command } from "commander";
import { answering } from "../action.ts";
import { SCRIPTS } from "../completion/scripts.ts";
import type { Answer } from "../output.ts";

async function complete(words: string[]): Promise<Answer> {
  const candidates = await (await import("../completion/candidates.ts")).candidatesFor(words);
  return {
    json: { candidates: candidates.map(([word, description]) => ({ word, description })) },
    text: candidates.map((candidate) => candidate.join("\t")).join("\n"),
  };
}

export function register(program: Command): void {
  program
    .command("completion")
    .description("print the script that completes commands, flags, task ids and seats in bash, zsh or fish")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action(answering((shell: keyof typeof SCRIPTS) => ({ json: { script: SCRIPTS[shell] }, text: SCRIPTS[shell] })));

  program.command("complete [words...]", { hidden: true }).action(answering(complete));
}
