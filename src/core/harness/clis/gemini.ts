import { randomUUID } from "node:crypto";
import { resumable } from "../conversations.ts";
import type { Harness } from "../harness.ts";
import { textAtPrompt } from "../input-box.ts";
import { openChannel } from "../launch-channel.ts";
import { cliCommand, modelOf, promptArgument, refuseSeatFlag, typePromptLater, withSeatArgs } from "../launching.ts";
import { readableFolders, skipsPermissions } from "../permissions.ts";
import { tokenCounter } from "../transcript.ts";
import { prepareHome } from "./gemini-home.ts";

interface TranscriptRecord {
  id: string;
  type?: string;
  timestamp: string;
  content?: string;
  tokens?: { input: number; output: number; thoughts?: number } | null;
}

export const gemini: Harness = {
  interactive: true,
  // Its model is told to take no instruction from a command's output.
  readsMailFromFile: true,
  inputBox: (screen) =>
    screen.includes("(esc to cancel")
      ? undefined
      : textAtPrompt(screen, /^ ?[>*] /, "Type your message or @path/to/file"),

  async launch(launch) {
    refuseSeatFlag(launch, "--policy", "policyPaths in your own Gemini settings");
    const home = prepareHome(launch, openChannel(launch));
    const resume = resumable(launch);
    // A prompt on the command line would race the loading of the conversation, and often be sent without it.
    if (resume) typePromptLater(launch);
    const args = [
      ...readableFolders(launch).flatMap((folder) => ["--include-directories", folder]),
      ...withSeatArgs(launch, {
        "--model -m": modelOf(launch, "google").name,
        "--approval-mode --yolo -y": skipsPermissions(launch) ? "yolo" : "auto_edit",
        "--resume": resume,
        "--session-id": !resume && randomUUID(),
        "--prompt-interactive": !resume && promptArgument(launch),
      }),
    ];
    const env = { GEMINI_CLI_HOME: home, GEMINI_CLI_TRUST_WORKSPACE: launch.env.GEMINI_CLI_TRUST_WORKSPACE ?? "true" };
    return { command: cliCommand(launch, "gemini", args), env };
  },

  async probe({ pane }) {
    const title = await pane.title();
    if (title.includes("Action Required")) return { phase: "dialog" };
    if (title.includes("Ready")) return { phase: "idle" };
    return title.includes("Working") ? { phase: "working" } : undefined;
  },

  transcriptReader() {
    const count = tokenCounter();
    return ({ id, type, timestamp, content, tokens }: TranscriptRecord) => {
      if (type === "error") return { error: content, at: Date.parse(timestamp) };
      return tokens ? { usage: count(id, tokens.input, tokens.output + (tokens.thoughts ?? 0)) } : undefined;
    };
  },
};
