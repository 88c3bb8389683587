import { signal } from "@preact/signals";
import type { Problem } from "#system/problems.ts";
import { chatDraft } from "../chat/composer.tsx";
import { act, problemsIn } from "../data/api.ts";
import { toast } from "../ui/toasts.tsx";
import { chime } from "./audio.ts";
import { Listener } from "./listener.ts";
import { advance, type CallEvent, type Effect, FILLER, START } from "./machine.ts";
import { type Speaker, speakerOf } from "./speaker.ts";
import { calling, cancelWords, sendWords } from "./state.ts";

export function phrasesIn(list: string): string[] {
  return list.split(",").flatMap((phrase) => phrase.trim() || []);
}

/** Joins the machine to the microphone, the loudspeaker, the screen and the chat. It decides nothing. */
export class Call {
  readonly state = signal(START);
  readonly problems = signal<Problem[] | undefined>(undefined);
  readonly listening = signal(false);
  readonly screenMaySleep = signal(false);
  readonly #project: string;
  readonly #seat: string;
  readonly #listener: Listener;
  readonly #speaker: Speaker;
  #speech?: AbortController;
  #wakeLock?: Promise<WakeLockSentinel | undefined>;

  constructor({ project, seat, hasEngine }: NonNullable<typeof calling.value>) {
    this.#project = project;
    this.#seat = seat;
    this.#speaker = speakerOf(project, hasEngine);
    this.#listener = new Listener(project, {
      sound: () => this.tell({ type: "sound" }),
      guess: (text) => this.tell({ type: "guess", text }),
      heard: (text) => {
        if (text && this.listening.peek()) this.problems.value = undefined;
        this.tell({ type: "heard", text });
      },
      devices: () => this.tell({ type: "devices" }),
      failed: this.#fail,
    });
  }

  start(): void {
    this.#listen();
    this.#speaker.prepare(FILLER);
  }

  tell(event: CallEvent): void {
    const keywords = { send: phrasesIn(sendWords.peek()), cancel: phrasesIn(cancelWords.peek()) };
    const { state, effects } = advance(this.state.peek(), event, Date.now(), keywords);
    this.state.value = state;
    for (const effect of effects) this.#carryOut(effect);
  }

  readonly #fail = (error: unknown): void => {
    this.problems.value = problemsIn(error);
  };

  #carryOut(effect: Effect): unknown {
    switch (effect.type) {
      case "listen":
        return this.#listen();
      case "release":
        this.listening.value = false;
        this.#wakeLock?.then((lock) => lock?.release());
        this.#wakeLock = undefined;
        return this.#listener.release();
      case "flush":
        return this.#listener.flush();
      case "lower":
      case "raise":
        return this.#speaker.lower(effect.type === "lower");
      case "prepare":
        return this.#speaker.prepare(effect.text);
      case "speak":
        return this.#speak(effect.text);
      case "hush":
        return this.#speech?.abort();
      case "cleared":
        return chime(330);
      case "post":
        return this.#post(effect.text);
      case "end":
        this.#keep(effect.unsent);
        calling.value = undefined;
        return effect.away && toast("The call ended, since this page was hidden for over a minute.");
    }
  }

  async #listen(): Promise<void> {
    this.#wakeLock ??= Promise.resolve(navigator.wakeLock?.request("screen")).catch(() => undefined);
    this.#wakeLock.then((lock) => (this.screenMaySleep.value = !lock));
    this.listening.value = false;
    try {
      await this.#listener.listen();
      this.listening.value = this.state.peek().phase === "live";
      this.problems.value = undefined;
    } catch (error) {
      this.#fail(error);
    }
  }

  async #speak(text: string): Promise<void> {
    this.#speech = new AbortController();
    const { signal } = this.#speech;
    await this.#speaker.say(text, signal).catch(this.#fail);
    if (!signal.aborted) this.tell({ type: "said" });
  }

  async #post(text: string): Promise<void> {
    try {
      await act(this.#project, "say", { to: this.#seat, text, via: "voice" });
      this.problems.value = undefined;
      chime(660, 990);
    } catch (error) {
      this.#fail(error);
      if (this.state.peek().phase === "ended") this.#keep(text);
      else this.tell({ type: "unsent", text });
    }
  }

  /** Words that were never sent wait in the chat's composer. */
  #keep(text: string): void {
    const draft = chatDraft(this.#project, this.#seat);
    draft.value = [draft.value, text].filter(Boolean).join(" ");
  }
}
