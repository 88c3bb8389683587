import type { ServerResponse } from "node:http";
import { nonce } from "#system/ids.ts";
import type { Handover } from "./handovers.ts";

// A response that was written may still be lost on the way. So one that carries mail is followed, on the same stream,
// by a ping: only a client that has read the mail can answer it. Many stop reading at the result, so a ping goes ahead
// of it too. Its answer proves nothing, but without it the mail is offered again at once rather than after a pause.

const PATIENCE_MS = 250;
const MOST_REMEMBERED = 2000;

/** Adds an entry to a map that forgets its oldest. */
export function remember<T>(map: Map<string, T>, key: string, value: T): void {
  map.delete(key);
  map.set(key, value);
  const [oldest = ""] = map.keys();
  if (map.size > MOST_REMEMBERED) map.delete(oldest);
}

/** Whether it happened in time. */
function soon(event: Promise<void>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, false);
    void event.then(() => resolve(clearTimeout(timer) ?? true));
  });
}

export class Receipts {
  /** By session: whether it has opened an event stream, as full clients do. A script gets plain JSON, and no pings. */
  readonly streams = new Map<string, boolean | Promise<boolean>>();
  readonly #expected = new Map<string, () => void>();

  #expect(session: string, id: string): Promise<void> {
    return new Promise((resolve) => remember(this.#expected, JSON.stringify([session, id]), resolve));
  }

  noteAnswer(session: string, id: unknown): void {
    const key = JSON.stringify([session, id]);
    this.#expected.get(key)?.();
    this.#expected.delete(key);
  }

  /** A client's first call can overtake the request for its stream. */
  expectStream(session: string): void {
    remember(this.streams, session, soon(this.#expect(session, "stream")));
  }

  noteStream(session: string): void {
    this.noteAnswer(session, "stream");
    remember(this.streams, session, true);
  }

  /** Ends when the client answers, which may be never. */
  #ping(session: string, outgoing: ServerResponse): Promise<void> {
    const id = `receipt-${nonce()}`;
    outgoing.write(`event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", id, method: "ping" })}\n\n`);
    return this.#expect(session, id);
  }

  /** Writes an event stream out. `handed` gets its entry just before the event that carries the mail. */
  async relay(response: Response, outgoing: ServerResponse, handed: Handover[]): Promise<void> {
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    for await (const chunk of response.body ?? []) {
      const [mail] = handed;
      if (mail) await soon(this.#ping(mail.session, outgoing).then(() => mail.presume()));
      outgoing.write(chunk);
    }
    for (const mail of handed) void this.#ping(mail.session, outgoing).then(() => mail.confirm());
    outgoing.end();
  }
}
