import OpenAI from "openai";
import { z } from "zod";
import { errorMessage, refuse } from "#system/problems.ts";
import { HIDDEN, type Redactor } from "#system/redact.ts";
import { oneLine } from "#system/text.ts";
import type { Usage } from "../harness.ts";
import type { ModelSettings } from "./settings.ts";

export type ChatMessage = OpenAI.ChatCompletionMessageParam;
export type ToolCall = OpenAI.ChatCompletionMessageFunctionToolCall;

export interface ToolSpec {
  name: string;
  description: string;
  input: z.ZodType;
}

export interface Reply {
  /** As the provider gave it, since some need their own extra fields back. */
  message: OpenAI.ChatCompletionMessage;
  text: string;
  calls: ToolCall[];
  usage: Usage;
}

export type Model = (messages: ChatMessage[], tools?: ToolSpec[]) => Promise<Reply>;

function describeTool({ name, description, input }: ToolSpec): OpenAI.ChatCompletionTool {
  const { $schema: _, ...parameters } = z.toJSONSchema(input, { io: "input" });
  return { type: "function", function: { name, description, parameters } };
}

/** All that we say to the model passes the redactor. */
export function connectModel(settings: ModelSettings, redact: Redactor): Model {
  const { model, baseUrl, apiKey, tuning } = settings;
  // The nulls keep the user's OPENAI_* settings away from another provider.
  const account = { apiKey, adminAPIKey: null, organization: null, project: null };
  const client = new OpenAI({ ...account, baseURL: baseUrl, maxRetries: 4, fetchOptions: { redirect: "error" } });
  const fail = (why: string): never =>
    refuse(
      "model-failed",
      `The model ${model} failed: ${oneLine(redact(why.replaceAll(apiKey, HIDDEN)), 300)}`,
      "Check LLM_BASE_URL, LLM_API_KEY and LLM_MODEL, then try again.",
    );
  const outgoing = (message: ChatMessage): ChatMessage =>
    message.role !== "assistant" && typeof message.content === "string"
      ? { ...message, content: redact(message.content) }
      : message;

  return async (messages, tools) => {
    const request = { model, ...tuning, tools: tools?.map(describeTool) };
    const { choices, usage } = await client.chat.completions
      .create({ ...request, messages: messages.map(outgoing) })
      .catch((error) => fail(errorMessage(error)));
    const message = choices?.[0]?.message ?? fail("its answer is not a chat completion.");
    return {
      message,
      text: message.content?.trim() ?? "",
      calls: (message.tool_calls ?? []).filter((call) => "function" in call),
      usage: { inputTokens: usage?.prompt_tokens ?? 0, outputTokens: usage?.completion_tokens ?? 0 },
    };
  };
}

/** A call's arguments. What it throws is written for the model to act on. */
export function argumentsOf<Input>(call: ToolCall, input: z.ZodType<Input>): Input {
  const parsed = input.safeParse(JSON.parse(call.function.arguments || "{}"));
  if (parsed.success) return parsed.data;
  throw new Error(`The arguments are wrong.\n${z.prettifyError(parsed.error)}`);
}
