import type { ServerResponse } from "node:http";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { RequestId } from "@modelcontextprotocol/sdk/types.js";
import { nonce } from "#system/ids.ts";
import type { Handover } from "./handovers.ts";

// A response that was written may still be lost on the way. So one that carries mail carries a ping too, which MCP
// obliges a client to answer: that answer is the receipt. The response's last byte is held back for it, briefly, so
// that a client which leaves the moment it has its result has sent the receipt by then.

const HOLD_MS = 250;
const MOST_REMEMBERED = 2000;

/** A session that has opened a stream of its own, as full clients do and scripts do not. */
interface Peer {
  answersPings: boolean;
}

/** Adds an entry to a map that forgets its oldest. */
export function remember<T>(map: Map<string, T>, key: string, value: T): void {
  map.delete(key);
  map.set(key, value);
  const [oldest = ""] = map.keys();
  if (map.size > MOST_REMEMBERED) map.delete(oldest);
}

export class Receipts {
  readonly #peers = new Map<string, Peer>();
  readonly #pings = new Map<string, () => void>();

  /** Whether the session can be asked for receipts. */
  knows(session: string): boolean {
    return this.#peers.has(session);
  }

  noteStream(session: string, transport: Transport): void {
    remember(this.#peers, session, this.#peers.get(session) ?? { answersPings: false });
    void this.ping(session, transport);
  }

  forget(session: string): void {
    this.#peers.delete(session);
  }

  /** Ends when the client answers, which may be never. */
  ping(session: string, transport: Transport, relatedRequestId?: RequestId): Promise<void> {
    const id = `receipt-${nonce()}`;
    transport.send({ jsonrpc: "2.0", id, method: "ping" }, { relatedRequestId }).catch(() => {});
    return new Promise((resolve) => remember(this.#pings, JSON.stringify([session, id]), resolve));
  }

  noteAnswer(session: string, id: unknown): void {
    const peer = this.#peers.get(session);
    if (peer) peer.answersPings = true;
    const key = JSON.stringify([session, id]);
    this.#pings.get(key)?.();
    this.#pings.delete(key);
  }

  /** Settles a handover once its response has ended. `receipt` is the answer to its ping, if it had one. */
  settle(handover: Handover, written: boolean, receipt?: Promise<void>): void {
    if (!written) handover.cancel();
    // A client that gives no receipts would otherwise get the same mail for ever.
    else if (handover.repeated && !this.#peers.get(handover.session)?.answersPings) handover.confirm();
    else void receipt?.then(() => handover.confirm());
  }
}

/** Writes an event stream out. From the moment that `receipt` gives one, the rest goes in one piece. */
export async function relay(
  response: Response,
  outgoing: ServerResponse,
  receipt: () => Promise<void> | undefined,
): Promise<void> {
  const held: Uint8Array[] = [];
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
  for await (const chunk of response.body ?? []) {
    if (receipt()) held.push(chunk);
    else outgoing.write(chunk);
  }
  const rest = Buffer.concat(held);
  if (rest.length > 0) {
    outgoing.write(rest.subarray(0, -1));
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, HOLD_MS);
      void receipt()?.then(() => resolve(clearTimeout(timer)));
    });
  }
  outgoing.end(rest.subarray(-1));
}
