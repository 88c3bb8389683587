import type { Signal, Usage } from "../harness.ts";
import { describeCall, emit, onOffer, receiptsIn } from "./channel.ts";

// The parts of Pi's extension API that are used here.

interface Message {
  role: string;
  content: string | { text?: string }[];
  stopReason?: string;
  errorMessage?: string;
  usage?: { input: number; output: number; cacheRead: number; cacheWrite: number; cost: { total: number } };
}

interface Context {
  isIdle(): boolean;
  sessionManager: { getSessionId(): string; getEntries(): { message?: Message }[] };
}

interface Pi {
  on<Event>(name: string, handler: (event: Event, context: Context) => void): void;
  sendUserMessage(text: string, options: { deliverAs: "followUp" }): void;
}

function totalUsage({ sessionManager }: Context): Usage {
  const total = { inputTokens: 0, outputTokens: 0, cost: 0 };
  for (const { message } of sessionManager.getEntries()) {
    if (!message?.usage) continue;
    total.inputTokens += message.usage.input + message.usage.cacheRead + message.usage.cacheWrite;
    total.outputTokens += message.usage.output;
    total.cost += message.usage.cost.total;
  }
  return total;
}

function signalOf({ role, content, stopReason, errorMessage }: Message): Signal | undefined {
  if (role === "assistant") return { error: stopReason === "error" ? errorMessage : "" };
  if (role !== "user") return undefined;
  return { received: receiptsIn(typeof content === "string" ? content : content.map((part) => part.text).join("\n")) };
}

export default function team(pi: Pi): void {
  const channel = process.env.TEAM_CHANNEL;
  if (!channel) return;
  const report = <Event>(name: string, describe: (event: Event, context: Context) => Signal | undefined): void =>
    pi.on<Event>(name, (event, context) => {
      const signal = describe(event, context);
      if (signal) emit(channel, { ...signal, session: context.sessionManager.getSessionId() });
    });

  report("agent_start", () => ({ phase: "working" }));
  report("agent_settled", (_, context) => ({ phase: "idle", usage: totalUsage(context) }));
  report("turn_end", (_, context) => ({ usage: totalUsage(context) }));
  report<{ message: Message }>("message_end", ({ message }) => signalOf(message));
  report<{ toolName: string; args: unknown }>("tool_execution_start", ({ toolName, args }) => ({
    doing: describeCall(toolName, args),
  }));
  report<{ title?: string }>("ui_prompt_start", ({ title }) => ({ phase: "dialog", question: title }));
  report("ui_prompt_end", (_, context) => ({ phase: context.isIdle() ? "idle" : "working" }));

  let unheard: string | undefined;
  const send = (text: string): void => {
    unheard = text;
    pi.sendUserMessage(text, { deliverAs: "followUp" });
  };
  pi.on("agent_start", () => (unheard = undefined));
  // Without a model Pi drops the prompt, so it is given again once a person has signed in and picked one.
  pi.on("model_select", () => unheard && send(unheard));

  let stop: (() => void) | undefined;
  pi.on("session_start", () => {
    stop ??= onOffer(channel, send);
  });
  pi.on("session_shutdown", () => {
    stop?.();
    stop = undefined;
  });
}
