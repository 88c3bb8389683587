import type { Command } from "commander";
import { checkTasks } from "#features/teamshare/sync/check.ts";
import { reading } from "../action.ts";

export function register(program: Command): void {
  program
    .command("check-outside <ids...>", { hidden: true })
    .action(
      reading(async (project, ids: string[]) => ({ json: { objections: await checkTasks(project, ids) }, text: "" })),
    );
}
