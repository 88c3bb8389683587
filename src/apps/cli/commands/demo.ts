import { join } from "node:path";
import type { Command } from "commander";
import { BOARD_FILE, DOCS_FOLDER } from "#core/project/ledger-paths.ts";
import type { DemoResult } from "#features/setup/demo/demo.ts";
import { shellQuote } from "#system/text.ts";
import { answering, wantsJson } from "../action.ts";
import { type Answer, changed, columns, next, paint, writeLine } from "../output.ts";

function ending({ ok, root, home, tasks }: DemoResult): string {
  const stories = tasks.map(({ id, verdicts }) => [id, verdicts.join(" → ")]);
  return [
    "",
    ok ? changed("Every task landed, and only once it was proved.") : `${paint("red", "✗")} Not every task landed.`,
    columns(stories, "  "),
    "",
    `The ledger is in ${join(root, DOCS_FOLDER)}`,
    next(`Read it, from ${BOARD_FILE} on: cd ${shellQuote(root)}`),
    next(ok ? "Then, in a project of your own: team init" : `The logs are in ${home}`),
  ].join("\n");
}

async function demo({ harness }: { harness?: string }, command: Command): Promise<Answer> {
  const { runDemo } = await import("#features/setup/demo/demo.ts");
  const output = wantsJson(command) ? process.stderr : process.stdout;
  let gap = "";
  const paragraph = (text: string): void => {
    writeLine(output, gap + text);
    gap = "\n";
  };
  const result = await runDemo(harness?.toLowerCase(), {
    output,
    tell: (text) => paragraph(paint("cyan", text)),
    command: (words) => paragraph(paint("bold", `$ team ${words.map(shellQuote).join(" ")}`)),
  });
  const json = { ...result, scripted: !harness, ledger: join(result.root, DOCS_FOLDER) };
  return { ok: result.ok, json, text: ending(result) };
}

export function register(program: Command): void {
  program
    .command("demo")
    .description("run the whole loop in a scratch repository, with scripts for workers")
    .option("--harness <name>", "have a real agent CLI do the same tasks")
    .action(answering(demo));
}
