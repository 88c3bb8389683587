import { markRead } from "../mail/inbox.ts";
import { listen, type Message, unreadMail } from "../mail/mailbox.ts";
import type { Delivery, Harness, RunningAgent } from "./harness.ts";
import { TYPING_PATIENCE_MS, typeIfEmpty } from "./input-box.ts";
import { withdrawOffer } from "./inside/channel.ts";
import { channelOf } from "./launch-channel.ts";
import { batchOf, filePointer, inboxPointer, type Pointer } from "./mail-text.ts";
import type { AgentState } from "./state.ts";

/** Takes a seat's mail to its live agent, between turns. A message stays in the inbox until the agent has it. */
export class Courier {
  readonly #agent: RunningAgent;
  readonly #harness: Harness;
  readonly #channel: string;
  #sent: { ids: string[]; at: number; patienceMs: number } | undefined;
  #typed: (Pointer & { at: number; turns: number }) | undefined;
  /** Mail that the agent has been told to fetch. Telling it again would only burn turns. */
  #announced = new Set<string>();
  #stopListening: (() => void) | undefined;

  constructor(agent: RunningAgent, harness: Harness) {
    this.#agent = agent;
    this.#harness = harness;
    this.#channel = channelOf(agent);
  }

  /** These messages were in the prompt of a turn that has begun. */
  confirm(ids: string[]): void {
    const { project, seat } = this.#agent;
    const batch = this.#typed?.ids ?? [];
    const all = this.#harness.readsMailFromFile && ids.includes(batch[0] ?? "") ? [...ids, ...batch] : ids;
    const received = unreadMail(project, seat).filter(({ id }) => all.includes(id));
    markRead(project, seat, received);
  }

  /** Does what can be done now. Says whether an idle agent has mail on its way. */
  async step(state: AgentState): Promise<boolean> {
    const mail = this.#unread(state);
    if (state.phase !== "idle") {
      this.stop();
      return false;
    }
    const delivery = state.needsTyping ? undefined : this.#harness.delivery;
    const news = mail.filter(({ id }) => !this.#announced.has(id));
    if ((delivery ? mail : news).length === 0) {
      this.#setListening(delivery !== undefined || this.#harness.inputBox?.(await this.#agent.pane.read()) === "");
      return false;
    }
    const sent = this.#sent;
    if (delivery && !sent) await this.#send(delivery, mail, state, delivery.patienceMs);
    else if (delivery && sent && Date.now() < Math.max(sent.at, state.since) + sent.patienceMs) return true;
    else if (this.#harness.inputBox && news.length > 0) await this.#type(news, state);
    else if (delivery && sent) await this.#send(delivery, mail, state, sent.patienceMs * 2);
    return true;
  }

  stop(): void {
    this.#setListening(false);
  }

  /** Also forgets the attempts that have come to an end. */
  #unread({ turns }: AgentState): Message[] {
    if (this.#typed && turns > this.#typed.turns) {
      for (const id of this.#typed.ids) this.#announced.add(id);
      this.#typed = undefined;
    }
    const mail = unreadMail(this.#agent.project, this.#agent.seat);
    if (this.#sent && !mail.some(({ id }) => this.#sent?.ids.includes(id))) {
      withdrawOffer(this.#channel);
      this.#sent = undefined;
    }
    return mail;
  }

  async #send(delivery: Delivery, mail: Message[], { session }: AgentState, patienceMs: number): Promise<void> {
    const { ids, text } = batchOf(this.#agent.project, mail);
    this.#sent = { ids, at: Date.now(), patienceMs };
    await delivery.send({ ...this.#agent, session }, text);
  }

  async #type(mail: Message[], { turns }: AgentState): Promise<void> {
    if (this.#typed && Date.now() < this.#typed.at + TYPING_PATIENCE_MS) return;
    const { project, seat, pane } = this.#agent;
    const pointer = this.#harness.readsMailFromFile ? filePointer(project, seat, mail) : inboxPointer(mail);
    const typed = await typeIfEmpty(pane, this.#harness, pointer.line, this.#typed !== undefined);
    this.#setListening(typed);
    if (!typed) return;
    withdrawOffer(this.#channel);
    this.#typed = { ...pointer, at: Date.now(), turns };
  }

  #setListening(listening: boolean): void {
    if (listening) this.#stopListening ??= listen(this.#agent.project, this.#agent.seat);
    else {
      this.#stopListening?.();
      this.#stopListening = undefined;
    }
  }
}
