import { safeLine } from "./output.ts";

const WRAP_OFF = "\x1b[?7l";
const WRAP_ON = "\x1b[?7h";

/** A block at the foot of a terminal that is drawn again in place. Lines printed above it scroll as usual. */
export class LiveView {
  readonly #stream: NodeJS.WriteStream;
  #block = "";
  #height = 0;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
  }

  show(block: string): void {
    if (block !== this.#block) this.#draw("", block);
  }

  print(text: string): void {
    this.#draw(safeLine(text, true), this.#block);
  }

  /** With wrapping off, each line takes one row whatever its characters, so the way back up is known. */
  #draw(above: string, block: string): void {
    const lines = block ? block.split("\n").slice(0, Math.max(1, (this.#stream.rows || 24) - 1)) : [];
    const erase = this.#height > 0 ? `\r\x1b[${this.#height}A\x1b[J` : "";
    this.#stream.write(`${erase}${above}${WRAP_OFF}${lines.map((line) => safeLine(line, true)).join("")}${WRAP_ON}`);
    this.#block = block;
    this.#height = lines.length;
  }
}

export function canRedraw(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}
