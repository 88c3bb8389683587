/** Each provider's OpenAI-compatible address, by the name that a `provider:model` id gives it. */
export const PROVIDERS = {
  anthropic: "https://api.anthropic.com/v1",
  deepseek: "https://api.deepseek.com",
  gemini: "https://generativelanguage.googleapis.com/v1beta/openai",
  groq: "https://api.groq.com/openai/v1",
  mistral: "https://api.mistral.ai/v1",
  ollama: "http://localhost:11434/v1",
  openai: "https://api.openai.com/v1",
  opencode: "https://opencode.ai/inference/openai/v1",
  openrouter: "https://openrouter.ai/api/v1",
  // Stored keys belong to an origin, so a provider changes host only when the old one is retired.
  together: "https://api.together.xyz/v1",
  xai: "https://api.x.ai/v1",
};

export type Provider = keyof typeof PROVIDERS;

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as Provider[];

export const DEFAULT_MODEL = "deepseek-chat";

const KEY_PREFIXES: Partial<Record<Provider, string>> = {
  anthropic: "sk-ant-",
  gemini: "AIza",
  groq: "gsk_",
  openai: "sk-proj-",
  openrouter: "sk-or-",
  xai: "xai-",
};

/** What stands before the slash in OpenRouter's names. */
const AT_OPENROUTER: Partial<Record<Provider, string>> = {
  anthropic: "anthropic",
  deepseek: "deepseek",
  gemini: "google",
  mistral: "mistralai",
  openai: "openai",
  xai: "x-ai",
};

export function providerNamed(name: string): Provider | undefined {
  return PROVIDER_NAMES.find((known) => known === name.toLowerCase());
}

export function providerAt(origin: string): Provider | undefined {
  return PROVIDER_NAMES.find((name) => new URL(PROVIDERS[name]).origin === origin);
}

/** Whose key it is, where its first letters tell. */
export function issuerOf(key: string): Provider | undefined {
  return PROVIDER_NAMES.find((name) => KEY_PREFIXES[name] && key.startsWith(KEY_PREFIXES[name]));
}

/** Any other colon, as in `qwen3:8b`, belongs to the model's name. */
export function splitModelId(id: string): { name: string; provider?: Provider } {
  const [, prefix = "", name = id] = /^(\w+):(.+)/.exec(id) ?? [];
  const provider = providerNamed(prefix);
  if (provider) return { name, provider };
  return { name: id, provider: /^deepseek-[\w.-]+$/.test(id) ? "deepseek" : undefined };
}

/** What a host calls a model. */
export function nameAt(host: Provider | undefined, id: string): string {
  const { name, provider } = splitModelId(id);
  const vendor = host === "openrouter" && provider && AT_OPENROUTER[provider];
  if (vendor) return `${vendor}/${name}`;
  // DeepSeek has retired that name, which others still serve.
  return host === "deepseek" && name === "deepseek-chat" ? "deepseek-flash" : name;
}
