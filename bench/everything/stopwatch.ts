import type { RunOptions, Sandbox } from "../../test/support/sandbox.ts";

// biome-ignore lint/suspicious/noExplicitAny: each caller picks what it needs from the document
export type Answer = any;

/** Times calls by name. A name's last call counts, and a refusal ends the benchmark. */
export class Stopwatch {
  readonly times = new Map<string, number>();
  readonly box: Sandbox;
  /** Added to the ids X, Y and Z, so that each round has tasks of its own. */
  round = 1;

  constructor(box: Sandbox) {
    this.box = box;
  }

  async time(name: string, work: () => Promise<Answer>): Promise<Answer> {
    const started = performance.now();
    const answer = await work();
    this.times.set(name, performance.now() - started);
    if (answer?.problems?.length > 0) throw new Error(`${name}: ${JSON.stringify(answer.problems)}`);
    return answer;
  }

  numbered(text: string): string {
    return text.replace(/\b[XYZ]\b/g, `$&${this.round}`);
  }

  /** Runs a command and gives its document. Words after a `/` are left out of its name. */
  team(line: string, options: RunOptions = {}): Promise<Answer> {
    const [name = ""] = line.split(" / ");
    const words = this.numbered(line.replace(" / ", " ")).split(" ");
    return this.time(`team ${name}`, async () => JSON.parse((await this.box.team("--json", ...words, options)).stdout));
  }

  /** Commands with `|` or a line break between them. One with a `?` may fail, as `audit` does on made-up evidence. */
  async script(lines: string): Promise<void> {
    for (const line of lines.split(/\s*[|\n]\s*/)) {
      if (!line.startsWith("?")) await this.time(`team ${line.split(" / ")[0]}`, () => this.#run(line, "ok"));
      else await this.time(`team ${line.slice(1)}`, () => this.#run(line.slice(1), "team"));
    }
  }

  #run(line: string, how: "ok" | "team"): Promise<unknown> {
    return this.box[how](...this.numbered(line.replace(" / ", " ")).split(" "));
  }
}
