import { refuse } from "#system/problems.ts";
import type { SeatConfig } from "../project/config-schema.ts";
import type { Harness, Invocation, Launch } from "./harness.ts";

/** A seat's `command` as an argument list that takes more arguments. A string is run by bash, and gets them as "$@". */
export function configuredCommand({ command }: SeatConfig): [string, ...string[]] | undefined {
  if (typeof command === "string") return ["bash", "-c", command, "bash"];
  return command as [string, ...string[]] | undefined;
}

/** Any program. It finds its task in TEAM_PROMPT_FILE, and is started again for each attempt. */
export const commandHarness: Harness = {
  interactive: false,
  async launch({ seat, config }: Launch): Promise<Invocation> {
    const command =
      configuredCommand(config) ??
      refuse("no-command", `The seat ${seat} has no command.`, "Add `command: [program, …]` to it in the config.");
    return { command: [...command, ...config.args] };
  },
};
