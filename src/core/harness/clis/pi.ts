import { randomUUID } from "node:crypto";
import { packagePath } from "#system/self.ts";
import type { Harness } from "../harness.ts";
import { offer } from "../inside/channel.ts";
import { offerText, openChannel } from "../launch-channel.ts";
import { cliCommand, modelOf, PM_SKILL, promptText, withSeatArgs } from "../launching.ts";

export const pi: Harness = {
  interactive: true,
  delivery: { send: offerText, patienceMs: 30_000 },

  async launch(launch) {
    const channel = openChannel(launch);
    offer(channel, promptText(launch));
    const { name, effort } = modelOf(launch);
    // Pi creates a conversation that it does not have, so any id will do.
    const session = launch.resume ?? randomUUID();
    const args = [
      ...["--extension", packagePath("dist", "pi-extension.js")],
      ...(launch.seat === "pm" ? ["--skill", PM_SKILL] : []),
      ...withSeatArgs(launch, {
        "--session-id": session,
        "--approve -a --no-approve -na": true,
        "--model": name,
        "--thinking": effort === "none" ? "off" : effort,
      }),
    ];
    return { command: cliCommand(launch, "pi", args), env: { TEAM_CHANNEL: channel }, session };
  },
};
