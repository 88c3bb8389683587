import { join } from "node:path";
import { tryLock } from "#system/lock.ts";
import { waitFor } from "#system/watch.ts";
import type { Signal } from "../harness.ts";
import { describeCall, emit, receiptsIn, takeOffer } from "./channel.ts";

/** What Claude Code, Codex and Gemini CLI give a hook. They differ mostly in the names of their events. */
export interface HookPayload {
  hook_event_name?: string;
  session_id?: string;
  transcript_path?: string | null;
  /** Set when a subagent is the cause. */
  agent_id?: string;
  prompt?: string;
  tool_name?: string;
  tool_input?: unknown;
  notification_type?: string;
  message?: string;
  details?: unknown;
  error?: string;
  last_assistant_message?: string;
  /** Claude Code tells this only to its status line, which is no hook and has no event name. */
  cost?: { total_cost_usd?: number };
}

function signalOf(payload: HookPayload): Signal {
  const call = describeCall(payload.tool_name ?? "", payload.tool_input);
  switch (payload.hook_event_name) {
    case "UserPromptSubmit":
    case "BeforeAgent":
      return { phase: "working", received: receiptsIn(payload.prompt ?? "") };
    case "PreToolUse":
    case "BeforeTool":
      return { phase: "working", doing: call };
    case "PermissionRequest":
      return { phase: "dialog", question: `Allow ${call}` };
    case "Notification":
      if (payload.notification_type !== "ToolPermission") return {};
      return { phase: "dialog", question: describeCall("Allow", payload.details) };
    case "Stop":
    case "AfterAgent":
      return { phase: "idle" };
    case "Interrupt":
      // Codex pauses its queue when a person interrupts it.
      return { phase: "idle", needsTyping: true };
    case "StopFailure":
      return { phase: "idle", error: `${payload.last_assistant_message ?? ""} (${payload.error})` };
    default:
      return { meter: payload.cost?.total_cost_usd };
  }
}

export function recordHook(channel: string, payload: HookPayload): void {
  const signal = signalOf(payload);
  if (!payload.agent_id) {
    emit(channel, { ...signal, session: payload.session_id, transcript: payload.transcript_path || undefined });
  } else {
    // A subagent's turns are not the conversation's, but its dialogs stop the seat all the same.
    emit(channel, signal.phase === "dialog" ? signal : { doing: signal.doing });
  }
}

/** Waits for the next offer. Gives nothing if another process is waiting already, or once the agent has gone. */
export async function awaitOffer(channel: string): Promise<string | undefined> {
  const release = tryLock(join(channel, ".waiter"));
  if (!release) return undefined;
  const parent = process.ppid;
  try {
    const check = (): string | null | undefined => (process.ppid === parent ? takeOffer(channel) : null);
    return (await waitFor(check, { folders: () => [channel], pollMs: 2000 })) ?? undefined;
  } finally {
    release();
  }
}
