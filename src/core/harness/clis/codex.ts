import { existsSync } from "node:fs";
import { join } from "node:path";
import { mailFolder } from "../../mail/mailbox.ts";
import { checkoutAt } from "../../project/repository.ts";
import { resumable } from "../conversations.ts";
import type { Harness, Launch, RunningAgent, Signal } from "../harness.ts";
import { textAtPrompt } from "../input-box.ts";
import { openChannel } from "../launch-channel.ts";
import { cliCommand, modelOf, promptArgument, runCli, withSeatArgs } from "../launching.ts";
import { skipsPermissions } from "../permissions.ts";
import { toml, trustedHookFlags } from "./codex-hooks.ts";

const ABOUT_PM_SANDBOX =
  "The `team` command starts agents and runs gates, which the sandbox forbids. " +
  'Always run it with escalated permissions, and propose the prefix rule ["team"].';

interface TranscriptRecord {
  timestamp: string;
  payload?: {
    type?: string;
    error?: { message?: string } | null;
    info?: { total_token_usage: { input_tokens: number; output_tokens: number } } | null;
  };
}

/** Enough to commit and to use mail. Git's hooks and config, and the rest of the state folder, stay shut. */
function writableFolders({ project, seat, cwd }: Launch): string[] {
  const mail = mailFolder(project, seat);
  const checkout = checkoutAt(cwd);
  if (!checkout || seat === "pm") return [mail];
  const shared = ["objects", "refs", "logs", "lfs"].map((name) => join(checkout.commonDir, name));
  return [mail, checkout.gitDir, ...shared.filter(existsSync)];
}

async function queue(agent: RunningAgent, text: string): Promise<void> {
  const args = ["queue", `--thread=${agent.session}`, `--message=${text}`];
  const { exitCode, stderr } = await runCli(agent, "codex", args, 60_000);
  if (exitCode !== 0) throw new Error(`codex queue failed: ${stderr}`);
}

function readRecord({ timestamp, payload = {} }: TranscriptRecord): Signal | undefined {
  const total = payload.type === "token_count" && payload.info?.total_token_usage;
  if (total) return { usage: { inputTokens: total.input_tokens, outputTokens: total.output_tokens } };
  // No hook fires when a request fails.
  if (payload.type !== "task_complete" || !payload.error) return undefined;
  return { phase: "idle", error: payload.error.message ?? "The request failed.", at: Date.parse(timestamp) };
}

export const codex: Harness = {
  interactive: true,
  // An idle Codex looks at its queue about every ten seconds.
  delivery: { send: queue, patienceMs: 40_000 },
  transcriptReader: () => readRecord,
  inputBox: (screen) => textAtPrompt(screen, /^›/, "Ask Codex to do anything"),

  async launch(launch) {
    const { name, effort } = modelOf(launch, "openai");
    const resume = resumable(launch);
    const skip = skipsPermissions(launch);
    const settings = [
      `projects={${toml(launch.cwd)}={trust_level="trusted"}}`,
      // A login shell would reset PATH, and with it lose `team`.
      "allow_login_shell=false",
      "check_for_update_on_startup=false",
      effort && `model_reasoning_effort=${toml(effort === "off" ? "none" : effort)}`,
      launch.seat === "pm" && !skip && `developer_instructions=${toml(ABOUT_PM_SANDBOX)}`,
    ];
    const args = [
      ...(resume ? ["resume"] : []),
      ...settings.flatMap((setting) => (setting ? ["-c", setting] : [])),
      ...(await trustedHookFlags(launch, openChannel(launch))),
      ...(skip ? [] : writableFolders(launch).flatMap((folder) => ["--add-dir", folder])),
      ...withSeatArgs(launch, {
        "--no-daemon": true,
        "--model -m": name,
        "--sandbox -s": skip ? "danger-full-access" : "workspace-write",
        "--ask-for-approval -a --approve-for-me": skip ? "never" : "on-request",
      }),
    ];
    return {
      command: cliCommand(launch, "codex", [...args, "--", ...(resume ? [resume] : []), promptArgument(launch)]),
    };
  },

  async probe({ pane }, screen) {
    if ((await pane.title()).includes("Action Required")) return { phase: "dialog" };
    return screen.includes("esc to interrupt") ? { phase: "working" } : undefined;
  },
};
