import { originOf } from "#core/harness/model/settings.ts";
import { refuse } from "#system/problems.ts";

const DEFAULT_API_URL = "https://api.teamshare.name.ng";

/** A socket's address counts as that of the HTTP server which it is an upgrade of. */
export function checkedOrigin(url: string, source: string): string {
  const origin = originOf(url.replace(/^ws/i, "http"), source);
  if (/^(https:|http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:|$))/.test(origin)) return origin;
  return refuse(
    "plain-http",
    `${source} is not encrypted, so the key would travel in the clear.`,
    "Use an https address.",
  );
}

export function apiUrlOf(given: string | undefined, env: NodeJS.ProcessEnv, stored?: string): string {
  return (given || env.TEAMSHARE_API_URL?.trim() || stored || DEFAULT_API_URL).replace(/\/+$/, "");
}

/** The socket gets the key too. So it is on the API's origin, unless another was named along with the key. */
export function socketUrlOf(apiUrl: string, env: NodeJS.ProcessEnv, agreed: string | undefined): string | undefined {
  const own = checkedOrigin(apiUrl, "The API's address");
  const origin = checkedOrigin(env.TEAMSHARE_WS_URL?.trim() || agreed || own, "TEAMSHARE_WS_URL");
  const allowed = origin === own || (agreed && origin === checkedOrigin(agreed, "TEAMSHARE_WS_URL"));
  return allowed ? origin.replace(/^http/, "ws") : undefined;
}
