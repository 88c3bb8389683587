import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Harness, Launch } from "../harness.ts";
import { cliCommand, modelOf, openChannel, promptArgument, resumable, withSeatArgs } from "../launching.ts";
import { allowedCommands, readableFolders, skipsPermissions } from "../permissions.ts";
import { tokenCounter } from "../transcript.ts";
import { prepareHome } from "./gemini-home.ts";

interface TranscriptRecord {
  id: string;
  tokens?: { input: number; output: number; thoughts?: number } | null;
}

/** At the lowest priority, so that any rule of the user's own comes first. */
function writePolicy(launch: Launch): string {
  const file = join(launch.folder, "gemini-policy.toml");
  const rule = {
    toolName: "run_shell_command",
    commandPrefix: allowedCommands(launch),
    decision: "allow",
    priority: 0,
  };
  const lines = Object.entries(rule).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  writeFileSync(file, `[[rule]]\n${lines.join("")}`);
  return file;
}

function inputBox(screen: string): string | undefined {
  if (screen.includes("esc to cancel")) return undefined;
  const typed = [...screen.matchAll(/^ ?[>*] (.*)$/gm)].at(-1)?.[1]?.trim();
  return typed === "Type your message or @path/to/file" ? "" : typed;
}

export const gemini: Harness = {
  interactive: true,
  inputBox,

  async launch(launch) {
    const home = prepareHome(launch, openChannel(launch));
    const resume = resumable(launch);
    const args = [
      ...["--policy", writePolicy(launch)],
      ...readableFolders(launch).flatMap((folder) => ["--include-directories", folder]),
      ...withSeatArgs(launch, {
        "--model -m": modelOf(launch, "google").name,
        "--approval-mode --yolo -y": skipsPermissions(launch) ? "yolo" : "auto_edit",
        "--resume": resume,
        "--session-id": !resume && randomUUID(),
        "--prompt-interactive": promptArgument(launch),
      }),
    ];
    const env = { GEMINI_CLI_HOME: home, GEMINI_CLI_TRUST_WORKSPACE: launch.env.GEMINI_CLI_TRUST_WORKSPACE ?? "true" };
    return { command: cliCommand(launch, "gemini", args), env };
  },

  async probe({ pane }) {
    const title = await pane.title();
    if (title.includes("Action Required")) return { phase: "dialog" };
    return { phase: title.includes("Ready") ? "idle" : "working" };
  },

  transcriptReader() {
    const count = tokenCounter();
    return ({ id, tokens }: TranscriptRecord) =>
      tokens ? { usage: count(id, tokens.input, tokens.output + (tokens.thoughts ?? 0)) } : undefined;
  },
};
