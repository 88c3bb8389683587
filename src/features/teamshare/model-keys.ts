import { PROVIDER_NAMES, PROVIDERS, providerNamed } from "#core/harness/model/providers.ts";
import { homeOfKey, modelKeyName, originOf } from "#core/harness/model/settings.ts";
import { readCredentials, storeCredential } from "#core/project/credentials.ts";
import { refuse, USAGE } from "#system/problems.ts";

export interface ModelKey {
  /** Null for the key of all agents. */
  agent: string | null;
  origin: string;
  /** Enough to tell it from another. */
  hint: string;
}

export interface KeyRequest {
  key: string;
  agent?: string;
  provider?: string;
  baseUrl?: string;
}

function homeOf({ key, provider, baseUrl }: KeyRequest): string {
  if (baseUrl) return baseUrl;
  const fix = `Give --base-url, or --provider with one of: ${PROVIDER_NAMES.join(", ")}.`;
  if (provider) return PROVIDERS[providerNamed(provider) ?? refuse(USAGE, `There is no provider ${provider}.`, fix)];
  return homeOfKey(process.env, key) ?? refuse(USAGE, "It is not clear whose key that is.", fix);
}

export function listModelKeys(): ModelKey[] {
  return Object.entries(readCredentials()).flatMap(([name, { key, origin }]) => {
    const [, agent] = /^model:(.+)/.exec(name) ?? [];
    return agent
      ? [{ agent: agent === "*" ? null : agent, origin, hint: `…${key.length >= 16 ? key.slice(-4) : ""}` }]
      : [];
  });
}

/** Gives the origin that the key is now bound to. */
export async function setModelKey(request: KeyRequest): Promise<string> {
  const { key, agent } = request;
  if (!/^[!-~]+$/.test(key)) refuse(USAGE, "The key is empty, or holds a space.", "Copy it again.");
  if (key.startsWith("ts_"))
    refuse(
      USAGE,
      "That is a TeamShare key, and not a model's.",
      "Store it with: team teamshare connect --agent ID --key -",
    );
  const origin = originOf(homeOf(request), "The provider's address");
  await storeCredential(modelKeyName(agent), { key, origin });
  return origin;
}

/** Says whether there was one. */
export async function clearModelKey(agent: string | undefined): Promise<boolean> {
  const had = modelKeyName(agent) in readCredentials();
  if (had) await storeCredential(modelKeyName(agent), undefined);
  return had;
}
