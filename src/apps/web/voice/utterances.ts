/** Sound is handled as 16-bit frames of this length and rate, which the detector and every engine take. */
export const RATE = 16_000;
export const FRAME_MS = 30;

export interface Frame {
  samples: Int16Array<ArrayBuffer>;
  voiced: boolean;
}

export type Cut = "began" | "going" | "ended" | undefined;

const frames = (ms: number): number => Math.round(ms / FRAME_MS);

/** A click is shorter than this. */
const ONSET = frames(150);
/** Kept from before the onset, so that the first syllable is whole. */
const LEAD = frames(450);
const PAUSE = frames(660);
/** A long utterance ends at any gap, and an endless one regardless. */
const LONG = frames(15_000);
const LONGEST = frames(28_000);
const FIRST_GUESS = frames(750);
const NEXT_GUESS = frames(1800);

/** Cuts a stream of frames, each judged by the detector, into utterances. */
export class Utterances {
  #frames: Frame[] = [];
  /** Frames since the utterance began, while there is one. */
  #length?: number;
  #quiet = 0;

  get underWay(): boolean {
    return this.#length !== undefined;
  }

  /** `going` says that enough has been added to be worth a guess. After `ended`, call `take`. */
  add(frame: Frame): Cut {
    this.#frames.push(frame);
    this.#quiet = frame.voiced ? 0 : this.#quiet + 1;
    if (this.#length === undefined) {
      this.#frames = this.#frames.slice(-LEAD);
      if (this.#frames.slice(-ONSET).filter(({ voiced }) => voiced).length < ONSET) return undefined;
      this.#length = 0;
      return "began";
    }
    const length = ++this.#length;
    if (this.#quiet >= (length < LONG ? PAUSE : 3) || length >= LONGEST) return "ended";
    return length % NEXT_GUESS === FIRST_GUESS ? "going" : undefined;
  }

  /** The utterance so far, as a WAV file. */
  peek(): Blob {
    const bytes = this.#frames.reduce((sum, { samples }) => sum + samples.byteLength, 0);
    const format = [Uint32Array.of(16), Uint16Array.of(1, 1), Uint32Array.of(RATE, RATE * 2), Uint16Array.of(2, 16)];
    const header = ["RIFF", Uint32Array.of(36 + bytes), "WAVEfmt ", ...format, "data", Uint32Array.of(bytes)];
    return new Blob([...header, ...this.#frames.map(({ samples }) => samples)], { type: "audio/wav" });
  }

  take(): Blob {
    const wav = this.peek();
    this.#frames = [];
    this.#length = undefined;
    return wav;
  }
}
