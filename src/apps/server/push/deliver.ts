import { generateRequestDetails, generateVAPIDKeys, type VapidKeys } from "web-push";
import { projectRedactor } from "#core/project/local-files.ts";
import { type Project, statePath } from "#core/project/project.ts";
import { createAtomic, readJson } from "#system/files.ts";
import { errorMessage, refuse } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import { dropDevice, type Subscription } from "./devices.ts";
import { NEWS_MS, type Notice } from "./notices.ts";

/** What the service worker gets. */
export interface Payload {
  title: string;
  body: string;
  path: string;
}

const TIMEOUT_MS = 15_000;

export function pushKeys(home: Project): VapidKeys {
  const file = statePath(home, "push", "keys.json");
  if (!readJson(file)) createAtomic(file, JSON.stringify(generateVAPIDKeys()), { mode: 0o600 });
  return readJson(file) as VapidKeys;
}

/** Redacted, then cut well under the 4 KiB that a push service takes. */
export function payloadOf(project: Project, { title, body, page }: Pick<Notice, "title" | "body" | "page">): Payload {
  const redact = projectRedactor(project);
  return {
    title: oneLine(redact(`${title} · ${project.name}`), 120),
    body: oneLine(redact(body), 300),
    path: `/p/${[project.id, ...page].map(encodeURIComponent).join("/")}`,
  };
}

/** Push services insist on a contact. */
function subjectOf({ config: { push, publicUrl } }: Project): string {
  return push.subject ?? (publicUrl?.startsWith("https:") ? publicUrl : "mailto:owner@example.com");
}

/** Sends one notification. A device whose subscription has expired is dropped. */
export async function deliver(
  home: Project,
  subscription: Subscription,
  payload: Payload,
): Promise<"sent" | "expired"> {
  const { endpoint, expirationTime } = subscription;
  const expire = (): "expired" => {
    dropDevice(home, endpoint);
    return "expired";
  };
  const fail = (what: string): never =>
    refuse(
      "push-service",
      oneLine(`The push service at ${new URL(endpoint).host} ${what}`, 300),
      "Check this machine's network, or turn notifications off and on again on that device.",
    );
  if (expirationTime && expirationTime < Date.now()) return expire();
  const { method, headers, body } = generateRequestDetails(subscription, JSON.stringify(payload), {
    vapidDetails: { subject: subjectOf(home), ...pushKeys(home) },
    TTL: NEWS_MS / 1000,
    urgency: "high",
  });
  const response = await fetch(endpoint, {
    ...{ method, headers, body: body && new Uint8Array(body) },
    ...{ redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) },
  }).catch((error) => fail(`does not answer: ${errorMessage(error.cause ?? error)}`));
  const answer = await response.text();
  if (response.status === 404 || response.status === 410) return expire();
  return response.ok ? "sent" : fail(`answered with status ${response.status}. ${answer}`);
}
