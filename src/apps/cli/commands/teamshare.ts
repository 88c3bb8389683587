import type { Command } from "commander";
import { registerBridge } from "../teamshare/bridge.ts";
import { registerModelKeys } from "../teamshare/model-keys.ts";
import { registerRunButton } from "../teamshare/run-button.ts";
import { registerSetup } from "../teamshare/setup.ts";
import { registerSubtasks } from "../teamshare/subtasks.ts";
import { registerWork } from "../teamshare/work.ts";

export function register(program: Command): void {
  const teamshare = program.command("teamshare").description("take tasks from TeamShare, work them, and report back");
  for (const add of [
    registerSetup,
    registerModelKeys,
    registerWork,
    registerSubtasks,
    registerBridge,
    registerRunButton,
  ])
    add(teamshare);
}
