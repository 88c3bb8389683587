import type { IncomingHttpHeaders } from "node:http";
import { refuse } from "#system/problems.ts";
import { LOOPBACK_NAMES } from "../hub/address.ts";

function parse(url: string): URL | undefined {
  return URL.canParse(url) ? new URL(url) : undefined;
}

/**
 * Refuses a request made under a host name that is not ours, or by a page that is not ours. Gives the origin that the
 * caller used. `urls` are our addresses beside loopback. Loopback may come with any port, as it does through ssh -L.
 */
export function checkAddress({ host = "", origin }: IncomingHttpHeaders, urls: (string | undefined)[]): string {
  const known = urls.flatMap((url) => parse(url ?? "") ?? []);
  const asked = /^[\w.:[\]-]+$/.test(host) ? parse(`http://${host}`) : undefined;
  const named = known.filter(({ hostname }) => hostname === asked?.hostname);
  if (!asked || (named.length === 0 && !LOOPBACK_NAMES.includes(asked.hostname))) {
    refuse(
      "bad-host",
      "This server does not answer to that host name.",
      "If the address is yours, name it: team config set publicUrl URL",
    );
  }
  const used = named.find(({ protocol, host: its }) => parse(`${protocol}//${host}`)?.host === its) ?? asked;
  if (origin !== undefined && ![used, ...known].some((url) => url.origin === origin)) {
    refuse("bad-origin", "Pages of other sites may not call this server.", "Open the board: team serve --open");
  }
  return used.origin;
}
