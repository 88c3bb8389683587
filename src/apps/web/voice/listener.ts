import { apiPath, request } from "../data/api.ts";
import { openMicrophone } from "./microphone.ts";
import { spokenWords } from "./turn.ts";
import { type Frame, Utterances } from "./utterances.ts";

export interface Hearing {
  /** An utterance has begun. One call of `heard` follows for each, in order, with no text if it had no words. */
  sound?: () => void;
  guess?: (text: string) => void;
  heard: (text: string) => void;
  devices: () => void;
  failed: (error: unknown) => void;
}

/** Turns what the microphone hears into text. Only utterances go to the engine, never the silence between. */
export class Listener {
  readonly #project: string;
  readonly #on: Hearing;
  readonly #utterances = new Utterances();
  #microphone?: AbortController;
  #guess?: AbortController;
  #transcribing = 0;
  #transcribed = Promise.resolve();

  constructor(project: string, on: Hearing) {
    this.#project = project;
    this.#on = on;
  }

  /** Takes the microphone, afresh if it has one. An utterance carries on across the change. */
  async listen(): Promise<void> {
    this.#microphone?.abort();
    this.#microphone = new AbortController();
    try {
      await openMicrophone(this.#microphone.signal, (frame) => this.#add(frame), this.#on.devices);
    } catch (error) {
      this.flush();
      throw error;
    }
  }

  /** Lets the microphone go. Resolves once all that it heard is transcribed. */
  release(): Promise<void> {
    this.#microphone?.abort();
    this.flush();
    return this.#transcribed;
  }

  /** Ends the utterance that is under way. */
  flush(): void {
    if (!this.#utterances.underWay) return;
    const wav = this.#utterances.take();
    this.#guess?.abort();
    this.#transcribing++;
    this.#transcribed = this.#transcribed.then(async () => {
      const text = await this.#transcribe(wav).catch(this.#on.failed);
      this.#transcribing--;
      this.#on.heard(text ?? "");
    });
  }

  #add(frame: Frame): void {
    const cut = this.#utterances.add(frame);
    if (cut === "began") this.#on.sound?.();
    if (cut === "ended") this.flush();
    if (cut === "going" && this.#on.guess && !this.#guess && this.#transcribing === 0) this.#makeGuess();
  }

  async #makeGuess(): Promise<void> {
    this.#guess = new AbortController();
    const { signal } = this.#guess;
    // A failure is reported when the whole utterance meets it.
    const text = await this.#transcribe(this.#utterances.peek(), signal).catch(() => "");
    this.#guess = undefined;
    if (!signal.aborted) this.#on.guess?.(text);
  }

  async #transcribe(body: Blob, signal?: AbortSignal): Promise<string> {
    const { text } = await request<{ text: string }>(apiPath(this.#project, "stt"), { method: "POST", body, signal });
    return spokenWords(text ?? "");
  }
}
