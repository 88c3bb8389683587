// Runs on the audio thread: turns the microphone's samples into frames. A worklet imports nothing.
declare const sampleRate: number;
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

class Recorder extends AudioWorkletProcessor {
  readonly #rate: number;
  readonly #frame: Int16Array;
  #wanted = true;
  #filled = 0;
  #phase = 0;
  #sum = 0;
  #count = 0;

  constructor({ processorOptions: { rate, size } }: AudioWorkletNodeOptions) {
    super();
    this.port.onmessage = () => (this.#wanted = false);
    this.#rate = rate;
    this.#frame = new Int16Array(size);
  }

  process([input]: Float32Array[][]): boolean {
    // Firefox cannot feed a microphone to a context of another rate, so each output sample is a mean taken here.
    for (const sample of input?.[0] ?? []) {
      this.#sum += sample;
      this.#count++;
      this.#phase += this.#rate;
      if (this.#phase < sampleRate) continue;
      const mean = Math.max(-1, Math.min(1, this.#sum / this.#count));
      for (; this.#phase >= sampleRate; this.#phase -= sampleRate) this.#add(mean * 0x7fff);
      this.#sum = this.#count = 0;
    }
    return this.#wanted;
  }

  #add(sample: number): void {
    this.#frame[this.#filled++] = sample;
    this.#filled %= this.#frame.length;
    if (this.#filled === 0) this.port.postMessage(this.#frame);
  }
}

registerProcessor("recorder", Recorder);

export {};
