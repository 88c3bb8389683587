import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";

export interface ToolCall {
  name: string;
  arguments: object;
}

/** What the model does next: call a tool, fail the request, or whatever a function decides from the request. */
export type Step = ToolCall | { status: number; message: string } | ((request: Request) => Step | Promise<Step>);

export interface Request {
  model: string;
  /** The text of each message, by role. */
  messages: { role: string; text: string }[];
  tools: string[];
}

/** What each reply claims to have used. */
export const TOKENS = { input: 1000, output: 100 };

const USAGE = {
  prompt_tokens: TOKENS.input,
  completion_tokens: TOKENS.output,
  input_tokens: TOKENS.input,
  output_tokens: TOKENS.output,
  promptTokenCount: TOKENS.input,
  candidatesTokenCount: TOKENS.output,
};

/**
 * A model on loopback that speaks every CLI's protocol. It finds the newest message that holds one of its cues, and
 * takes the step that follows as many tool results as have come since. After the last step it ends the turn.
 */
export class ScriptedModel {
  /** Every request of a conversation, less side requests such as those for titles. */
  readonly requests: Request[] = [];
  readonly #scripts: { cue: string; steps: Step[] }[] = [];
  readonly #foremost: { cue: string; steps: Step[] }[] = [];
  readonly #server = new LLMock({ port: 0, host: "127.0.0.1" });
  #calls = 0;

  get url() {
    return this.#server.url;
  }

  /** Where one message holds several cues, the one given last wins. */
  on(cue: string, ...steps: Step[]) {
    this.#scripts.unshift({ cue, steps });
    return this;
  }

  /** A cue that wins over all others, for a CLI that joins a cancelled prompt to the next. */
  aboveAll(cue: string, ...steps: Step[]) {
    this.#foremost.push({ cue, steps });
  }

  /** How many times the text stands in the conversation as it was last sent, outside the model's own messages. */
  heard(text: string) {
    const messages = this.requests.at(-1)?.messages.filter(({ role }) => role !== "assistant") ?? [];
    return messages.reduce((sum, message) => sum + message.text.split(text).length - 1, 0);
  }

  async start() {
    this.#server.addFixture({ match: { predicate: () => true }, response: (sent) => this.#respond(sent) });
    await this.#server.start();
    onTestFinished(() => this.#server.stop());
    return this;
  }

  #nextStep({ messages }: Request) {
    for (let index = messages.length - 1, results = 0; index >= 0; index--) {
      const { role, text } = messages[index];
      const script =
        role !== "assistant" && [...this.#foremost, ...this.#scripts].find(({ cue }) => text.includes(cue));
      if (script) return script.steps[results];
      if (role === "tool") results++;
    }
  }

  async #respond(sent) {
    if (!sent.tools?.length) return { content: "A title" };
    const request = {
      model: sent.model,
      tools: sent.tools.map((tool) => tool.function?.name),
      messages: sent.messages.map(({ role, content }) => ({
        role,
        text: Array.isArray(content) ? content.map((part) => part.text).join("\n") : (content ?? ""),
      })),
    };
    this.requests.push(request);
    let step = this.#nextStep(request);
    while (typeof step === "function") step = await step(request);
    if (!step) return { content: "Finished.", usage: USAGE };
    if ("status" in step) return { error: { message: step.message, type: "api_error" }, status: step.status };
    const call = { id: `call_${++this.#calls}`, name: step.name, arguments: JSON.stringify(step.arguments) };
    return { toolCalls: [call], usage: USAGE };
  }
}
