import { readJson, writeJson } from "#system/files.ts";
import type { Account } from "../account.ts";
import { makeUserFolder, userPath } from "../settings.ts";

const KEPT = 100;
const ID = /"(?:id|taskId|entityId)"\s*:\s*"([0-9a-f-]{36})"/gi;

/**
 * Ids in the agent's inbox that may be those of tasks, newest first. The inbox's shape is not published and a read may
 * empty it, so they are saved before any is looked up. Undefined where the key has no inbox.
 */
export async function inboxHints({ api, agentId }: Account): Promise<string[] | undefined> {
  const inbox = await api.inbox(agentId);
  if (inbox === undefined) return undefined;
  const file = userPath("inbox", `${agentId}.json`);
  const fresh = new Set([...inbox.matchAll(ID)].map(([, id]) => id as string));
  const earlier = (readJson<string[]>(file) ?? []).filter((id) => !fresh.has(id));
  const hints = [...fresh, ...earlier.slice(0, KEPT)];
  makeUserFolder();
  writeJson(file, hints);
  return hints;
}
