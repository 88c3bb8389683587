import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { table } from "../src/system/markdown.ts";
import { type Files, type RunOptions, Sandbox, TEAM } from "../test/support/sandbox.ts";
import linkTools from "../test/support/tools.ts";

export interface Settings {
  runs: number;
  /** Numbers of tasks. */
  sizes: number[];
  rivals: boolean;
}

/** Upper limits: `n` in multiples of `node -e 0`. */
export interface Target {
  n?: number;
  ms?: number;
  mib?: number;
}

/** A whole process. Its arguments may differ with the number of the run. */
export interface Program {
  box: Sandbox;
  argv: (run: number) => string[];
  options?: RunOptions;
}

export interface Row {
  measure: string;
  result: string;
  target?: string;
  met?: boolean;
  memory?: string;
  rival?: string;
}

const TIME = "/usr/bin/time";
const RIVAL_RUNS = 3;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The built CLI with these arguments. */
export function team(box: Sandbox, args: (run: number) => string[], options?: RunOptions): Program {
  return { box, argv: (run) => [process.execPath, TEAM, ...args(run)], options };
}

function execute({ box, argv, options }: Program, run: number, wrapper: string[] = []): { ms: number; stderr: string } {
  const [program = "", ...args] = [...wrapper, ...argv(run)];
  const env = { ...box.env, TEAM_SEAT: options?.as, ...options?.env };
  const started = performance.now();
  const result = spawnSync(program, args, {
    cwd: box.path(options?.cwd ?? "."),
    env,
    input: options?.input,
    maxBuffer: 2 ** 30,
  });
  const ms = performance.now() - started;
  if (result.status !== 0) throw new Error(`${args.join(" ")} failed: ${result.error ?? result.stderr}`);
  return { ms, stderr: result.stderr.toString() };
}

function peakMib(program: Program, run: number): number | undefined {
  if (!existsSync(TIME)) return undefined;
  if (process.platform === "darwin") {
    return Number(/(\d+) +maximum resident/.exec(execute(program, run, [TIME, "-l"]).stderr)?.[1]) / 2 ** 20;
  }
  return Number(execute(program, run, [TIME, "-f", "\n%M"]).stderr.trim().split("\n").at(-1)) / 1024;
}

function speed(ms: number, node: number): string {
  return `${(ms / node).toFixed(1)} N (${ms.toFixed(0)} ms)`;
}

function mebibytes(mib: number | undefined): string {
  return mib === undefined ? "" : `${mib.toFixed(0)} MiB`;
}

/** What an area's file is given. Every time is a median, taken in turns with `node -e 0`. */
export class Bench {
  readonly settings: Settings;
  #rows: Row[] = [];
  #boxes: Sandbox[] = [];
  #nodeTimes: number[] = [];

  constructor(settings: Settings) {
    this.settings = settings;
    process.on("exit", linkTools());
    console.log(`Node ${process.version} on ${cpus().length} × ${cpus()[0]?.model}. N is the time of \`node -e 0\`.`);
  }

  /** A scratch repository with its own HOME, removed with its processes when the area ends. */
  sandbox(): Sandbox {
    const box = new Sandbox();
    this.#boxes.push(box);
    return box;
  }

  /** The same, with a config and a first commit. */
  project(config: object = {}, files: Files = {}): Sandbox {
    const box = this.sandbox();
    box.configure(config);
    box.write(files);
    box.git("add", "-A");
    box.git("commit", "-q", "-m", "First commit");
    return box;
  }

  /** Times a whole process, with its peak memory, and a rival's command for the same job. */
  async command(
    measure: string,
    target: Target,
    program: Program,
    rival?: Program,
    runs = this.settings.runs,
  ): Promise<void> {
    const { ms, node } = await this.#sample((run) => execute(program, run).ms, runs);
    const row = this.#row(measure, target, ms, node, peakMib(program, runs + 1));
    if (rival) {
      const theirs = await this.#sample((run) => execute(rival, run).ms, Math.min(runs, RIVAL_RUNS));
      row.rival = `${speed(theirs.ms, theirs.node)} ${mebibytes(peakMib(rival, runs + 1))}`;
    }
    this.add(row);
  }

  /** For anything else that takes time: `once` sets up, and gives the milliseconds that count. */
  async interval(
    measure: string,
    target: Target,
    once: (run: number) => Promise<number>,
    runs?: number,
  ): Promise<void> {
    const { ms, node } = await this.#sample(once, runs ?? this.settings.runs);
    this.add(this.#row(measure, target, ms, node));
  }

  /** A row that an area has worked out itself, such as a count. */
  add(row: Row): void {
    console.error(`… ${row.measure}: ${row.result}`);
    this.#rows.push(row);
  }

  async area(name: string, measure: (bench: Bench) => Promise<void>): Promise<void> {
    try {
      await measure(this);
    } finally {
      for (const box of this.#boxes.splice(0)) await box.dispose();
    }
    const rows = this.#rows.splice(0).map(({ measure, result, memory, target, met, rival }) => {
      return [
        measure,
        result,
        memory ?? "",
        target ?? "",
        met === undefined ? "" : met ? "yes" : "**no**",
        rival ?? "",
      ];
    });
    const node = this.#nodeTimes.length > 0 ? `N = ${median(this.#nodeTimes.splice(0)).toFixed(1)} ms\n\n` : "";
    const header = ["Measure", "Result", "Peak memory", "Target", "Met", "Backlog.md 1.52"];
    console.log(`\n## ${name}\n\n${node}${table(header, rows)}`);
  }

  /** Run 0 warms the caches and does not count. */
  async #sample(once: (run: number) => number | Promise<number>, runs: number): Promise<{ ms: number; node: number }> {
    const bare = { box: this.#boxes[0] ?? this.sandbox(), argv: () => [process.execPath, "-e", "0"] };
    const times: number[] = [];
    const nodeTimes: number[] = [];
    await once(0);
    for (let run = 1; run <= runs; run++) {
      nodeTimes.push(execute(bare, run).ms);
      times.push(await once(run));
    }
    this.#nodeTimes.push(...nodeTimes);
    return { ms: median(times), node: median(nodeTimes) };
  }

  #row(measure: string, target: Target, ms: number, node: number, mib?: number): Row {
    const checks = [
      { limit: target.n, value: ms / node, unit: "N" },
      { limit: target.ms, value: ms, unit: "ms" },
      { limit: target.mib, value: mib, unit: "MiB" },
    ].flatMap(({ limit, value, unit }) =>
      limit && value ? [{ text: `≤ ${limit} ${unit}`, met: value <= limit }] : [],
    );
    return {
      measure,
      result: speed(ms, node),
      memory: mebibytes(mib),
      target: checks.map((check) => check.text).join(", "),
      met: checks.length > 0 ? checks.every((check) => check.met) : undefined,
    };
  }
}
