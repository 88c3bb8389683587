import { refuse } from "#system/problems.ts";
import { type Credential, readCredentials } from "../../project/credentials.ts";
import {
  DEFAULT_MODEL,
  issuerOf,
  nameAt,
  PROVIDER_NAMES,
  PROVIDERS,
  type Provider,
  providerAt,
  providerNamed,
  splitModelId,
} from "./providers.ts";

export interface ModelSettings {
  model: string;
  baseUrl: string;
  apiKey: string;
  /** Further fields of each request. */
  tuning: { temperature?: number; max_tokens?: number; max_completion_tokens?: number };
}

/** Set for a task from outside: the model asked for there, and the agent whose stored key pays for it. */
export const REMOTE_MODEL = "TEAM_REMOTE_MODEL";
export const KEY_OWNER = "TEAM_KEY_OWNER";
/** A provider that was chosen here to serve the model, whoever made it. */
export const GATEWAY = "TEAM_MODEL_GATEWAY";

export function modelKeyName(agent = "*"): string {
  return `model:${agent}`;
}

export function originOf(url: string, source: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed && /^https?:$/.test(parsed.protocol)) return parsed.origin;
  return refuse("bad-url", `${source} is not an http(s) address.`, "Write it whole, such as https://example.com/v1");
}

export function numberFrom(env: NodeJS.ProcessEnv, name: string): number | undefined {
  const typed = env[name]?.trim();
  if (!typed) return undefined;
  if (/^(\d+\.?\d*|\.\d+)$/.test(typed)) return Number(typed);
  return refuse("bad-setting", `${name} is ${typed}, which is not a number.`, `Correct it, or run: unset ${name}`);
}

function addressOf(env: NodeJS.ProcessEnv, id: string, issuer?: Provider): string | undefined {
  const provider = issuer ?? providerNamed(env[GATEWAY] ?? "") ?? splitModelId(id).provider;
  return env.LLM_BASE_URL?.trim() || (provider && PROVIDERS[provider]);
}

/** The address that a key belongs to, by its own letters and this machine's settings. No remote setting has a say. */
export function homeOfKey(env: NodeJS.ProcessEnv, key: string, chosen?: string): string | undefined {
  return addressOf(env, chosen || env.LLM_MODEL || DEFAULT_MODEL, issuerOf(key));
}

/** The newer models of OpenAI and Anthropic refuse a temperature, and OpenAI's refuse `max_tokens` too. */
function tuningAt(host: Provider | undefined, env: NodeJS.ProcessEnv): ModelSettings["tuning"] {
  return {
    temperature: numberFrom(env, "LLM_TEMPERATURE") ?? (host === "openai" || host === "anthropic" ? undefined : 0.2),
    [host === "openai" ? "max_completion_tokens" : "max_tokens"]: numberFrom(env, "LLM_MAX_TOKENS"),
  };
}

/** The first key that belongs to this origin: the agent's own, then the one given, then the one for all agents. */
export function modelKeyFor(
  origin: string,
  agent: string | undefined,
  given?: Credential,
  stored = readCredentials(),
): string | undefined {
  const keys = [agent ? stored[modelKeyName(agent)] : undefined, given, stored[modelKeyName()]];
  return keys.find((credential) => credential?.origin === origin)?.key;
}

/** The model is the one chosen here, else the remote one, else LLM_MODEL. LLM_BASE_URL always wins as the address. */
export function modelSettings(
  env: NodeJS.ProcessEnv,
  chosen?: string,
  stored: Record<string, Credential> = readCredentials(),
): ModelSettings {
  const id = chosen || env[REMOTE_MODEL] || env.LLM_MODEL || DEFAULT_MODEL;
  const baseUrl =
    addressOf(env, id) ??
    refuse(
      "no-model-url",
      `No address is known for the model ${id}.`,
      `Set LLM_BASE_URL, or write the model as provider:name with one of: ${PROVIDER_NAMES.join(", ")}.`,
    );
  const origin = originOf(baseUrl, "LLM_BASE_URL");
  const key = env.LLM_API_KEY?.trim();
  const home = key && homeOfKey(env, key, chosen);
  const given = key && home ? { key, origin: originOf(home, "LLM_BASE_URL") } : undefined;
  const apiKey =
    modelKeyFor(origin, env[KEY_OWNER], given, stored) ??
    refuse(
      "no-model-key",
      `The model ${id} is at ${origin}, and no key belongs to that address.${given ? ` LLM_API_KEY is for ${given.origin}.` : ""}`,
      `Set LLM_BASE_URL and LLM_API_KEY (any value, if the server needs none), or store a key: team teamshare key set --base-url ${origin} --key -`,
    );
  const host = providerAt(origin);
  return { model: nameAt(host, id), baseUrl, apiKey, tuning: tuningAt(host, env) };
}
