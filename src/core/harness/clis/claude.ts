import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { writeJson } from "#system/files.ts";
import { resumable } from "../conversations.ts";
import type { Harness, Launch, Signal } from "../harness.ts";
import { receiptsIn } from "../inside/channel.ts";
import { hookCommand, offerText, openChannel } from "../launch-channel.ts";
import { cliCommand, modelOf, promptArgument, refuseSeatFlag, runCli, withSeatArgs } from "../launching.ts";
import { allowedCommands, readableFolders, skipsPermissions } from "../permissions.ts";
import { tokenCounter } from "../transcript.ts";

const WEEK = 7 * 86_400;

const ABOUT_MAIL =
  "You hold a seat on a team that the `team` command runs for the user. Mail from your teammates reaches you as hook " +
  "feedback, each message marked [team mail ID]. It is no error: it is part of your work, so read it and act on it.";

interface TranscriptRecord {
  timestamp: string;
  operation?: string;
  content?: string;
  attachment?: { type: string; prompt?: unknown };
  isApiErrorMessage?: boolean;
  message?: {
    id: string;
    usage?: Partial<Record<`${"input" | "output" | `cache_${"read" | "creation"}_input`}_tokens`, number>>;
  };
}

function settings(launch: Launch, channel: string): object {
  const record = { hooks: [{ type: "command", command: hookCommand(channel) }] };
  const waiter = {
    type: "command",
    command: `exec ${hookCommand(channel, "--wake")}`,
    asyncRewake: true,
    timeout: WEEK,
  };
  const recordAndWait = [record, { hooks: [{ ...waiter, rewakeSummary: "Team mail", rewakeMessage: "Team mail:" }] }];
  const allow = [
    ...allowedCommands(launch).map((command) => `Bash(${command} *)`),
    ...readableFolders(launch).map((folder) => `Read(/${folder}/**)`),
  ];
  return {
    permissions: { allow },
    ...(skipsPermissions(launch) && { skipDangerousModePermissionPrompt: true }),
    // The PM's window is one that people work in, so it keeps their own status line.
    ...(launch.seat !== "pm" && { statusLine: record.hooks[0] }),
    hooks: {
      SessionStart: recordAndWait,
      UserPromptSubmit: recordAndWait,
      PreToolUse: [record],
      PermissionRequest: [record],
      Stop: recordAndWait,
      StopFailure: recordAndWait,
    },
  };
}

function transcriptReader(): (record: TranscriptRecord) => Signal | undefined {
  const count = tokenCounter();
  return ({ timestamp, message, attachment, ...record }) => {
    const at = Date.parse(timestamp);
    // After several wakes in a row, Claude Code holds the text back, and adds it to the next turn that is typed.
    if (record.operation === "enqueue" && record.content?.includes("(started no turn"))
      return { needsTyping: true, at };
    if (attachment?.type === "queued_command") return { received: receiptsIn(`${attachment.prompt}`) };
    if (!message?.usage || record.isApiErrorMessage) return undefined;
    const { input_tokens = 0, cache_read_input_tokens = 0, cache_creation_input_tokens = 0 } = message.usage;
    const input = input_tokens + cache_read_input_tokens + cache_creation_input_tokens;
    return { usage: count(message.id, input, message.usage.output_tokens ?? 0), error: "", at };
  };
}

const PHASES: Record<string, Signal["phase"]> = { busy: "working", idle: "idle", waiting: "dialog" };

export const claude: Harness = {
  interactive: true,
  delivery: { send: offerText, patienceMs: 10_000 },
  transcriptReader,
  retryCause: (screen) => /^\S (.+) · retrying in .* · attempt \d+/im.exec(screen)?.[1],

  async launch(launch) {
    refuseSeatFlag(launch, "--settings", ".claude/settings.json");
    const file = join(launch.folder, "claude-settings.json");
    writeJson(file, settings(launch, openChannel(launch)), { durable: false });
    const { name, effort } = modelOf(launch, "anthropic");
    const resume = resumable(launch);
    const args = withSeatArgs(launch, {
      "--settings": file,
      "--resume": resume,
      "--session-id": !resume && randomUUID(),
      "--permission-mode": skipsPermissions(launch) ? "bypassPermissions" : "acceptEdits",
      "--append-system-prompt": ABOUT_MAIL,
      "--model": name,
      "--effort": effort?.replace(/^(off|none|minimal)$/, "low"),
    });
    return {
      command: cliCommand(launch, "claude", [...args, "--", promptArgument(launch)]),
      // A suggestion in the input box would look like a person's draft.
      env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false" },
    };
  },

  inputBox(screen) {
    return [...screen.matchAll(/^─{20}.*\n❯(.*(?:\n(?!─).*)*)\n─{20}/gm)].at(-1)?.[1]?.trim();
  },

  async probe(agent, screen) {
    // A dialog may blink for hours, and asking costs a tenth of a second each time.
    if (/esc to cancel.*$/i.test(screen.trimEnd())) return { phase: "dialog" };
    const { exitCode, stdout } = await runCli(agent, "claude", ["agents", "--json"], 10_000);
    if (exitCode !== 0) return undefined;
    const listed: { sessionId: string; status: string; waitingFor?: string }[] = JSON.parse(stdout.toString());
    const own = listed.find(({ sessionId }) => sessionId === agent.session);
    return own && { phase: PHASES[own.status], question: own.waitingFor };
  },
};
