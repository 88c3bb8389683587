import type { Signal, Usage } from "../harness.ts";
import { describeCall, emit, onOffer, receiptsIn } from "./channel.ts";

type Rules = Record<string, string>;

/** What a launch tells the plugin, in TEAM_OPENCODE. */
export interface PluginSettings {
  channel: string;
  session?: string;
  variant?: string;
  /** Patterns and their verdicts, by tool. */
  permission: Record<string, Rules>;
}

// The parts of opencode's plugin API that are used here.

interface MessageInfo {
  cost?: number;
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

interface Client {
  session: {
    promptAsync(request: { path: { id: string }; body: object }): Promise<unknown>;
    messages(request: { path: { id: string } }): Promise<{ data?: { info: MessageInfo }[] }>;
  };
}

interface BusEvent {
  type: string;
  properties: {
    sessionID?: string;
    info?: { parentID?: string };
    status?: { type: string; message?: string };
    error?: { name: string; data?: { message?: string; statusCode?: number } };
    part?: { type: string };
    permission?: string;
    patterns?: string[];
    questions?: { question: string }[];
  };
}

async function totalUsage(client: Client, id: string): Promise<Usage> {
  const total = { inputTokens: 0, outputTokens: 0, cost: 0 };
  for (const { info } of (await client.session.messages({ path: { id } })).data ?? []) {
    if (!info.tokens) continue;
    total.inputTokens += info.tokens.input + info.tokens.cache.read + info.tokens.cache.write;
    total.outputTokens += info.tokens.output + info.tokens.reasoning;
    total.cost += info.cost ?? 0;
  }
  return total;
}

/** A dialog stops the seat even when it is a subagent's. */
function dialogSignal({ type, properties }: BusEvent): Signal | undefined {
  const { permission, patterns = [], questions } = properties;
  if (type === "permission.asked") return { phase: "dialog", question: `Allow ${permission} ${patterns.join(" ")}` };
  if (type === "question.asked") return { phase: "dialog", question: questions?.[0]?.question };
  return /^(permission|question)\.(replied|rejected)$/.test(type) ? { phase: "working" } : undefined;
}

function turnSignal({ type, properties: { status, error, part } }: BusEvent): Signal | undefined {
  if (type === "session.error" && error && error.name !== "MessageAbortedError") {
    return { error: `${error.data?.statusCode ?? error.name} ${error.data?.message ?? ""}` };
  }
  if (part?.type === "step-finish") return { error: "" };
  if (type !== "session.status") return undefined;
  return status?.type === "retry" ? { error: status.message } : { phase: status?.type === "idle" ? "idle" : "working" };
}

/** The last rule that matches wins, so the user's own go after ours. */
function underUsersRules(ours: PluginSettings["permission"], users: Record<string, Rules | string> = {}): object {
  const merged = Object.entries(ours).map(([tool, rules]) => {
    const own = users[tool] ?? {};
    if (own === "deny" || (users["*"] === "deny" && !users[tool])) return [tool, "deny"];
    const { "*": fallback = rules["*"], ...specific } = typeof own === "string" ? { "*": own } : own;
    const rest = Object.entries(rules).filter(([pattern]) => pattern !== "*" && !(pattern in specific));
    return [tool, { ...(fallback && { "*": fallback }), ...Object.fromEntries(rest), ...specific }];
  });
  return { ...users, ...Object.fromEntries(merged) };
}

export async function Team({ client }: { client: Client }): Promise<object> {
  if (!process.env.TEAM_OPENCODE) return {};
  const { channel, variant, permission, ...settings }: PluginSettings = JSON.parse(process.env.TEAM_OPENCODE);
  let { session } = settings;
  const stop = onOffer(channel, (text) => {
    if (!session) return;
    const body = { variant, parts: [{ type: "text", text }] };
    client.session.promptAsync({ path: { id: session }, body }).catch((error) => emit(channel, { error: `${error}` }));
  });

  return {
    dispose: async () => stop(),
    async config(config: { permission?: Record<string, Rules | string> }) {
      Object.assign(config, { permission: underUsersRules(permission, config.permission) });
    },
    async "chat.message"(_: unknown, { parts }: { parts: { text?: string }[] }) {
      emit(channel, { received: receiptsIn(parts.map((part) => part.text).join("\n")) });
    },
    async "tool.execute.before"({ tool }: { tool: string }, { args }: { args: unknown }) {
      emit(channel, { doing: describeCall(tool, args) });
    },
    async event({ event }: { event: BusEvent }) {
      const { sessionID, info } = event.properties;
      if (event.type === "session.created" && !info?.parentID) session = sessionID;
      const signal = dialogSignal(event) ?? (sessionID === session ? turnSignal(event) : undefined);
      if (!signal || !session) return;
      emit(channel, { ...signal, session });
      if (signal.phase === "idle" || signal.error === "") emit(channel, { usage: await totalUsage(client, session) });
    },
  };
}
