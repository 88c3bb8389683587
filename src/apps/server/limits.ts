import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { refuse } from "#system/problems.ts";
import { MINUTE } from "#system/time.ts";

const KIB = 1024;

/** In bytes. */
export const BODY_LIMITS = { stranger: 64 * KIB, seat: 4 * KIB * KIB, owner: 16 * KIB * KIB };

/** Requests a minute: from one address without a token, and from one seat. */
export const RATE_LIMITS = { stranger: 300, seat: 6000 };

export function limitBody(maxSize: number): MiddlewareHandler {
  const limit = maxSize < KIB * KIB ? `${maxSize / KIB} KiB` : `${maxSize / KIB / KIB} MiB`;
  return bodyLimit({
    maxSize,
    onError: (context) => {
      // The rest of the body is not read, so the connection cannot carry another request.
      context.header("Connection", "close");
      return refuse("too-large", `The request is over the limit of ${limit}.`, "Send less at once.");
    },
  });
}

/** Counts a request for a key, and refuses those past the limit. All counts start afresh each minute. */
export function rateLimiter(limit: number): (key: string) => void {
  const counts = new Map<string, number>();
  let started = 0;
  return (key) => {
    if (Date.now() - started >= MINUTE) {
      counts.clear();
      started = Date.now();
    }
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (count > limit) refuse("rate-limited", `That is over ${limit} requests a minute.`, "Try again in a minute.");
  };
}
