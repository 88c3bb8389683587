import { pathToFileURL } from "node:url";
import { packagePath } from "#system/self.ts";
import type { Harness, Launch } from "../harness.ts";
import { offer } from "../inside/channel.ts";
import type { PluginSettings } from "../inside/opencode-plugin.ts";
import { offerText, openChannel } from "../launch-channel.ts";
import { cliCommand, modelOf, promptArgument, promptText, runCli, withSeatArgs } from "../launching.ts";
import { PROVIDERS } from "../model/providers.ts";
import { KEY_OWNER, modelKeyFor } from "../model/settings.ts";
import { allowedCommands, readableFolders, skipsPermissions } from "../permissions.ts";

function permission(launch: Launch): PluginSettings["permission"] {
  const allow = (patterns: string[]): Record<string, string> =>
    Object.fromEntries(patterns.map((pattern) => [pattern, "allow"]));
  return {
    bash: { "*": "ask", ...allow(allowedCommands(launch).map((command) => `${command} *`)) },
    external_directory: allow(readableFolders(launch).map((folder) => `${folder}/*`)),
  };
}

/** Adds the plugin to whatever the seat's environment configures. */
function configContent({ env }: Launch): string {
  const config: { plugin?: string[] } = JSON.parse(env.OPENCODE_CONFIG_CONTENT || "{}");
  const plugin = new Set(config.plugin).add(pathToFileURL(packagePath("dist", "opencode-plugin.js")).href);
  return JSON.stringify({ ...config, plugin: [...plugin] });
}

/** The conversation to resume, unless it has been deleted: opencode would then exit. It keeps no file that would tell. */
async function stillThere(launch: Launch): Promise<string | undefined> {
  if (!launch.resume) return undefined;
  // `session list` and `export` may exit holding a lock, for which the next start waits a minute.
  const { exitCode, stdout } = await runCli(launch, "opencode", ["db", "select id from session"], 20_000);
  return exitCode === 0 && !stdout.includes(launch.resume) ? undefined : launch.resume;
}

export const opencode: Harness = {
  interactive: true,
  delivery: { send: offerText, patienceMs: 30_000 },

  async launch(launch) {
    const resume = await stillThere(launch);
    const { name, effort } = modelOf(launch);
    const channel = openChannel(launch);
    // With --session, opencode ignores --prompt.
    if (resume) offer(channel, promptText(launch));
    const settings: PluginSettings = { channel, session: resume, variant: effort, permission: permission(launch) };
    const args = withSeatArgs(launch, {
      "--model -m": name,
      "--auto": skipsPermissions(launch),
      "--session": resume,
      "--prompt": !resume && promptArgument(launch),
    });
    const env = { OPENCODE_CONFIG_CONTENT: configContent(launch), TEAM_OPENCODE: JSON.stringify(settings) };
    const key = modelKeyFor(new URL(PROVIDERS.opencode).origin, launch.env[KEY_OWNER]);
    return { command: cliCommand(launch, "opencode", args), env: { ...env, ...(key && { OPENCODE_API_KEY: key }) } };
  },
};
