import { markRead } from "#core/mail/inbox.ts";
import { type Message, unacknowledge } from "#core/mail/mailbox.ts";
import { noteOffer, offerLater, offerNow } from "#core/mail/offers.ts";
import type { Project } from "#core/project/project.ts";
import { errorMessage } from "#system/problems.ts";

/** How long a message on its way is kept from the seat's other calls, and how late a cancellation can still undo it. */
const IN_FLIGHT_MS = 2000;
const MOST_KEPT = 20;

/** Mail that has been put into one response. It stays unread until something proves that the client has it. */
export class Handover {
  readonly #project: Project;
  readonly #messages: Message[];
  readonly #ids: string[];
  /** All of them were in an earlier response too. */
  readonly repeated: boolean;
  /** Ends when anything is known of its fate, or it has been on its way for too long. */
  readonly landed: Promise<void>;
  state: "flying" | "unknown" | "likely" | "proved" | "lost" = "flying";
  /** When its state last changed. */
  time = Date.now();
  /** Set by the transport: who asked, and in which request. */
  session = "";
  requestId: unknown;
  #land = (): void => {};

  constructor(project: Project, messages: Message[], repeated: boolean) {
    this.#project = project;
    this.#messages = messages;
    this.#ids = messages.map(({ id }) => id);
    this.repeated = repeated;
    noteOffer(project, this.#ids);
    this.landed = new Promise((resolve) => {
      const timer = setTimeout(() => this.#become("unknown"), IN_FLIGHT_MS).unref();
      this.#land = () => resolve(clearTimeout(timer));
    });
  }

  /** It went out, and nothing says that it was lost. */
  presume(): void {
    if (this.state === "proved") return;
    this.#become("likely", () => offerLater(this.#project, this.#ids));
  }

  confirm(): void {
    this.#become("proved", () => markRead(this.#project, this.#project.actor.name, this.#messages));
  }

  /** The client did not get the response, or has thrown it away. */
  cancel(): void {
    const wasRead = this.state === "proved";
    this.#become("lost", () => {
      if (wasRead) unacknowledge(this.#project, this.#messages);
      offerNow(this.#project, this.#ids);
    });
  }

  /** News comes outside any call, so a failure has no caller to go to, and must not end the process. */
  #become(state: Handover["state"], write?: () => void): void {
    if (this.state === "lost") return;
    const { observer, actor } = this.#project;
    try {
      write?.();
    } catch (error) {
      observer.notice(`The mail of ${actor.name} could not be filed: ${errorMessage(error)}`);
    }
    this.state = state;
    this.time = Date.now();
    this.#land();
  }
}

/** The latest handovers of one seat. */
export class Handovers {
  #all: Handover[] = [];

  flying(): Handover[] {
    return this.#all.filter(({ state }) => state === "flying");
  }

  begin(project: Project, messages: Message[], repeated: boolean): Handover {
    const handover = new Handover(project, messages, repeated);
    this.#all = [...this.#all.slice(1 - MOST_KEPT), handover];
    return handover;
  }

  /** Some clients cancel requests that were answered long ago, when their user interrupts. None times one out. */
  noteCancellation(session: string, { requestId, reason }: { requestId?: unknown; reason?: unknown }): void {
    const handover = this.#all.findLast((known) => known.session === session && known.requestId === requestId);
    const arrived = handover?.state === "proved" || handover?.state === "likely";
    const isLate = arrived && Date.now() - handover.time >= IN_FLIGHT_MS;
    if (!isLate || (typeof reason === "string" && /request time/i.test(reason))) handover?.cancel();
  }
}
