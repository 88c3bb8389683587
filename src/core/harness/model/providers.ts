/** Each provider's OpenAI-compatible address, by the name that a `provider:model` id gives it. */
export const PROVIDERS: Record<string, string> = {
  anthropic: "https://api.anthropic.com/v1",
  deepseek: "https://api.deepseek.com/v1",
  gemini: "https://generativelanguage.googleapis.com/v1beta/openai",
  groq: "https://api.groq.com/openai/v1",
  mistral: "https://api.mistral.ai/v1",
  ollama: "http://localhost:11434/v1",
  openai: "https://api.openai.com/v1",
  opencode: "https://opencode.ai/zen/v1",
  openrouter: "https://openrouter.ai/api/v1",
  together: "https://api.together.xyz/v1",
  xai: "https://api.x.ai/v1",
};

export const DEFAULT_MODEL = "deepseek-chat";

/** Any other colon, as in `qwen3:8b`, belongs to the model's name. */
export function splitModelId(id: string): { name: string; baseUrl?: string } {
  const [, prefix = "", name = id] = /^(\w+):(.+)/.exec(id) ?? [];
  if (Object.hasOwn(PROVIDERS, prefix.toLowerCase())) return { name, baseUrl: PROVIDERS[prefix.toLowerCase()] };
  return { name: id, baseUrl: /^deepseek-[\w.-]+$/.test(id) ? PROVIDERS.deepseek : undefined };
}
