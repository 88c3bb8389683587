import { markRead } from "#core/mail/inbox.ts";
import { type Message, unacknowledge } from "#core/mail/mailbox.ts";
import type { Project } from "#core/project/project.ts";
import { errorMessage } from "#system/problems.ts";

/** How long a message on its way is kept from the seat's other calls, and how late a cancellation can still undo it. */
const IN_FLIGHT_MS = 2000;
const MOST_KEPT = 20;

/** Mail that has been put into one response. It stays unread until there is evidence that the client got it. */
export class Handover {
  readonly project: Project;
  readonly messages: Message[];
  /** All of them were in an earlier response too. */
  readonly repeated: boolean;
  /** When its state last changed. */
  time = Date.now();
  /** Ends when it is confirmed or lost, or has been on its way for too long. */
  readonly landed: Promise<void>;
  state: "flying" | "unconfirmed" | "confirmed" = "flying";
  /** Set by the transport: who asked, and in which request. */
  session = "";
  requestId: unknown;
  /** The session's next call counts as evidence. */
  awaitsNextCall = false;
  #cancelled = false;
  #land = (): void => {};

  constructor(project: Project, messages: Message[], repeated: boolean) {
    this.project = project;
    this.messages = messages;
    this.repeated = repeated;
    this.landed = new Promise((resolve) => {
      const timer = setTimeout(() => this.release(), IN_FLIGHT_MS).unref();
      this.#land = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** Lets other calls have the messages. Evidence may still come. */
  release(): void {
    if (this.state === "flying") this.state = "unconfirmed";
    this.#land();
  }

  confirm(): void {
    if (this.#cancelled || this.state === "confirmed") return;
    this.#store("confirmed", () => markRead(this.project, this.project.actor.name, this.messages));
  }

  /** The client did not get the response, or has thrown it away. */
  cancel(): void {
    this.#cancelled = true;
    if (this.state === "confirmed") this.#store("unconfirmed", () => unacknowledge(this.project, this.messages));
    else this.release();
  }

  /** Evidence comes outside any call, so a failure has no caller to go to, and must not end the process. */
  #store(state: Handover["state"], write: () => void): void {
    try {
      write();
      this.state = state;
      this.time = Date.now();
    } catch (error) {
      this.project.observer.notice(`The mail of ${this.project.actor.name} could not be filed: ${errorMessage(error)}`);
    }
    this.release();
  }
}

/** The latest handovers of one seat. */
export class Handovers {
  #all: Handover[] = [];

  get all(): readonly Handover[] {
    return this.#all;
  }

  wasHanded({ id }: Message): boolean {
    return this.#all.some(({ messages }) => messages.some((earlier) => earlier.id === id));
  }

  flying(): Handover[] {
    return this.#all.filter(({ state }) => state === "flying");
  }

  begin(project: Project, messages: Message[]): Handover {
    const repeated = messages.every((message) => this.wasHanded(message));
    const handover = new Handover(project, messages, repeated);
    this.#all = [...this.#all.slice(1 - MOST_KEPT), handover];
    return handover;
  }

  /** A client that calls again has had its earlier responses, as far as it can ever tell us. */
  noteCall(session: string): void {
    for (const handover of this.#all) if (handover.awaitsNextCall && handover.session === session) handover.confirm();
    this.#all = this.#all.filter(({ state, time }) => state !== "confirmed" || Date.now() - time < IN_FLIGHT_MS);
  }

  /** Some clients cancel requests that were answered long ago, when their user interrupts. None times one out. */
  noteCancellation(session: string, { requestId, reason }: { requestId?: unknown; reason?: unknown }): void {
    const handover = this.#all.findLast((known) => known.session === session && known.requestId === requestId);
    const isLate = handover?.state === "confirmed" && Date.now() - handover.time >= IN_FLIGHT_MS;
    if (!isLate || (typeof reason === "string" && /request time/i.test(reason))) handover?.cancel();
  }
}
