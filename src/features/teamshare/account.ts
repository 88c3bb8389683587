import { hideKey, knownKeys, readCredentials, storeCredential } from "#core/project/credentials.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { createRedactor, type Redactor } from "#system/redact.ts";
import { some } from "#system/text.ts";
import { apiUrlOf, checkedOrigin } from "./addresses.ts";
import { isDenied } from "./api/failure.ts";
import type { RemoteAgent } from "./api/shapes.ts";
import { TeamShare } from "./api/teamshare.ts";
import { changeSettings, type KnownAgent, readSettings, readVendorConfig } from "./settings.ts";

export interface AccountOptions {
  agent?: string;
  key?: string;
  apiUrl?: string;
  /** The id of the agent's user, where the key may not look it up. */
  user?: string;
  mention?: string;
}

/** An agent's key and where it may go, before any call is made. */
export interface Login extends KnownAgent {
  agentId: string;
  key: string;
  api: TeamShare;
  /** For what comes in: hides keys and escape codes, and gives the same text in any environment. */
  clean: Redactor;
}

export interface Account extends Login {
  /** What tasks are assigned to. */
  userId: string;
  name: string;
  /** Its settings in TeamShare, where the key may read them. */
  profile?: RemoteAgent;
}

function credentialName(agentId: string): string {
  return `teamshare:${agentId}`;
}

/** Ours first, then those of the vendor's config. */
export function knownAgents(): string[] {
  const vendors = (readVendorConfig().agents ?? []).map(({ agentId }) => agentId);
  return [...new Set([...Object.keys(readSettings().agents), ...vendors])];
}

export function onlyAgent(): string {
  const agents = knownAgents();
  if (agents.length > 1) refuse(USAGE, `Several agents are connected: ${some(agents)}.`, "Name one with --agent.");
  return (
    agents[0] ?? refuse("not-connected", "No agent is connected.", "Run: team teamshare connect --agent ID --key -")
  );
}

function keyFor(agentId: string, given: string | undefined, origin: string): string {
  const stored = readCredentials()[credentialName(agentId)];
  const connect = `team teamshare connect --agent ${agentId} --key -`;
  if (!given && stored && stored.origin !== origin) {
    refuse(
      "wrong-origin",
      `The key of ${agentId} belongs to ${stored.origin}, and is not sent to ${origin}.`,
      `Unset TEAMSHARE_API_URL, or give a key for that address: ${connect}`,
    );
  }
  const key =
    given ||
    stored?.key ||
    readVendorConfig().agents?.find((agent) => agent.agentId === agentId)?.apiKey ||
    refuse("not-connected", `There is no key for the agent ${agentId}.`, `Run: ${connect}`);
  hideKey(key);
  if (/^ts_[!-~]+$/.test(key)) return key;
  return refuse(
    "bad-key",
    "That is not a TeamShare key, which starts with ts_ and has no spaces.",
    `Copy it again: ${connect}`,
  );
}

export function loginOf(options: AccountOptions): Login {
  const agentId = options.agent ?? onlyAgent();
  const known = readSettings().agents[agentId];
  const apiUrl = apiUrlOf(options.apiUrl, process.env, known?.apiUrl);
  const given = (options.key ?? process.env.TEAMSHARE_API_KEY)?.trim();
  const key = keyFor(agentId, given, checkedOrigin(apiUrl, "The API's address"));
  // A user may keep the key under any name, and no program that we start is to inherit it.
  for (const [name, value] of Object.entries(process.env)) {
    if (name !== "TEAMSHARE_API_KEY" && value?.includes(key)) delete process.env[name];
  }
  const clean = createRedactor(knownKeys(), {});
  const kept = known?.apiUrl === apiUrl ? known : undefined;
  return {
    ...kept,
    ...{ agentId, key, apiUrl, clean, api: new TeamShare({ apiUrl, key, redact: clean }) },
    userId: options.user ?? kept?.userId,
    mention: options.mention ?? kept?.mention,
    socketUrl: ((given || !known) && process.env.TEAMSHARE_WS_URL?.trim()) || kept?.socketUrl,
  };
}

/** Checks the key, and finds the user that stands behind the agent. */
export async function identify(login: Login): Promise<Account> {
  const { agentId, api } = login;
  const profile = await api.agent(agentId).catch(async (error) => {
    if (!isDenied(error) || !login.userId) throw error;
    // The key may be good all the same, which a call that it needs anyway will show.
    await api.tasks({ assigneeId: login.userId, status: "in_progress" });
    return undefined;
  });
  const userId =
    profile?.user?.id ??
    login.userId ??
    refuse(
      "unknown-user",
      `TeamShare does not say which user stands behind the agent ${agentId}.`,
      `Check the id, or give the assigneeId of one of its tasks: team teamshare connect --agent ${agentId} --user ID`,
    );
  return { ...login, userId, name: profile?.name ?? login.name ?? agentId, profile };
}

export async function withAccount<T>(options: AccountOptions, work: (account: Account) => Promise<T>): Promise<T> {
  const login = loginOf(options);
  try {
    return await work(await identify(login));
  } finally {
    await login.api.connection.close();
  }
}

export async function saveLogin({ agentId, key, apiUrl, socketUrl, name, userId, mention }: Login): Promise<void> {
  if (socketUrl) checkedOrigin(socketUrl, "TEAMSHARE_WS_URL");
  await storeCredential(credentialName(agentId), { key, origin: checkedOrigin(apiUrl, "The API's address") });
  await changeSettings(({ agents }) => {
    agents[agentId] = { name, userId, apiUrl, socketUrl, mention };
  });
}

/** Says whether it had a key here. */
export async function forgetAgent(agentId: string): Promise<boolean> {
  const had = credentialName(agentId) in readCredentials();
  await changeSettings(({ agents }) => delete agents[agentId]);
  await storeCredential(credentialName(agentId), undefined);
  return had;
}
