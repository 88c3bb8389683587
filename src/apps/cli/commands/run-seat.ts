import type { Command } from "commander";
import { runSeat } from "#core/crew/runner/runner.ts";
import { TERMINAL_OBSERVER } from "../progress.ts";

export function register(program: Command): void {
  program.command("run-seat <order> <run>", { hidden: true }).action(async (order: string, run: string) => {
    process.exit(await runSeat(order, run, TERMINAL_OBSERVER));
  });
}
