import type { Command } from "commander";
import { runJob } from "#features/pulse/job-process.ts";

export function register(program: Command): void {
  program.command("pulse-job", { hidden: true }).action(async () => {
    await runJob(() => process.exit());
    process.exit();
  });
}
