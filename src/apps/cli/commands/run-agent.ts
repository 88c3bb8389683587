import type { Command } from "commander";
import { reading } from "../action.ts";
import { writeLine } from "../output.ts";

export function register(program: Command): void {
  program
    .command("run-agent <session>", { hidden: true })
    .option("--read-only")
    .action(
      reading(async (project, session: string, { readOnly = false }: { readOnly?: boolean }) => {
        const { runAgent } = await import("#apps/agent/loop.ts");
        await runAgent(project, { session, readOnly, show: (line) => writeLine(process.stdout, line) });
        return undefined;
      }),
    );
}
