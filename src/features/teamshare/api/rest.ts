import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { errorMessage } from "#system/problems.ts";
import type { Redactor } from "#system/redact.ts";
import { oneLine } from "#system/text.ts";
import { timerMs } from "#system/time.ts";
import { isOutage, RemoteFailure } from "./failure.ts";

export interface Endpoint {
  apiUrl: string;
  key: string;
  /** Hides the key, should the server repeat it. */
  redact: Redactor;
}

export interface Envelope {
  success?: boolean;
  data?: unknown;
  pagination?: { totalPages?: number };
  error?: { code?: string; message?: string; details?: { retryAfterMs?: unknown } };
}

export type Method = "GET" | "POST" | "PATCH";

export const CONCURRENCY = 8;
export const TIMEOUT_MS = 30_000;
const TRIES = 5;
const RATE_LIMITED_TRIES = 10;
const LONGEST_PAUSE_MS = 120_000;

/** Failures that have had all their tries, which an outer `patiently` must not multiply. */
const exhausted = new WeakSet<RemoteFailure>();

function backOff(attempt: number): number {
  return 200 * 2 ** attempt * (0.75 + Math.random() / 2);
}

/** Runs the work again while TeamShare is out. The work must be safe to repeat. */
export async function patiently<T>(work: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      const spent = error instanceof RemoteFailure && (error.status === 429 || exhausted.has(error));
      if (!isOutage(error) || spent) throw error;
      if (attempt + 1 === TRIES) {
        exhausted.add(error as RemoteFailure);
        throw error;
      }
      await delay(backOff(attempt));
    }
  }
}

function envelopeOf(text: string): Envelope | undefined {
  try {
    const body = JSON.parse(text);
    return typeof body?.success === "boolean" ? body : undefined;
  } catch {
    return undefined;
  }
}

function askedWait(response: Response, body: Envelope | undefined): number | undefined {
  const inBody = body?.error?.details?.retryAfterMs;
  const header = response.headers.get("retry-after") || undefined;
  const waits = [inBody, Number(header) * 1000, Date.parse(header ?? "") - Date.now()];
  return waits.find((wait): wait is number => typeof wait === "number" && wait >= 0);
}

/** The REST side of one key: a few calls at a time, all of which wait when one is told to. */
export class Rest {
  readonly #endpoint: Endpoint;
  readonly #limit = pLimit(CONCURRENCY);
  #pausedUntil = 0;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  /** A POST is sent again only after a rate limit: after any other failure, it may have been stored. */
  async call(method: Method, path: string, body?: object): Promise<Envelope> {
    const once = async (): Promise<Envelope> =>
      envelopeOf(await this.#send(method, path, body)) ?? this.#fail(method, path, 0, "the answer is not TeamShare's");
    return method === "POST" ? once() : patiently(once);
  }

  /** A file on the API's own origin. */
  download(path: string): Promise<string> {
    return patiently(() => this.#send("GET", path));
  }

  #fail(method: Method, path: string, status: number, why: string, code?: string): never {
    const message = `TeamShare: ${method} ${path.split("?")[0]} failed: ${oneLine(this.#endpoint.redact(why), 300)}`;
    throw new RemoteFailure(message, status, code);
  }

  #send(method: Method, path: string, body?: object): Promise<string> {
    return this.#limit(async () => {
      for (let attempt = 0; attempt < RATE_LIMITED_TRIES; attempt++) {
        if (this.#pausedUntil - Date.now() > LONGEST_PAUSE_MS) break;
        while (this.#pausedUntil > Date.now()) await delay(timerMs(this.#pausedUntil - Date.now()));
        const { response, text } = await this.#fetch(method, path, body);
        const { status, ok } = response;
        const answer = ok && !text.includes('"error"') ? undefined : envelopeOf(text);
        if (ok && answer?.success !== false) return text;
        const { code, message = status >= 300 && status < 400 ? "a redirect is never followed" : "" } =
          answer?.error ?? {};
        if (status !== 429 && code !== "RATE_LIMITED") {
          this.#fail(method, path, status, `${status} ${code ?? response.statusText} ${message}`, code);
        }
        const wait = askedWait(response, answer) ?? backOff(Math.min(attempt, 7));
        this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + wait);
      }
      return this.#fail(method, path, 429, "its rate limit is reached");
    });
  }

  async #fetch(method: Method, path: string, body?: object): Promise<{ response: Response; text: string }> {
    const { apiUrl, key } = this.#endpoint;
    try {
      const response = await fetch(apiUrl + path, {
        method,
        headers: { "X-Api-Key": key, ...(body && { "Content-Type": "application/json" }) },
        body: body && JSON.stringify(body),
        // A redirect would take the key along.
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      return { response, text: await response.text() };
    } catch (error) {
      return this.#fail(method, path, 0, `${apiUrl} did not answer (${errorMessage((error as Error).cause ?? error)})`);
    }
  }
}
