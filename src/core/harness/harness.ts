import type { SeatConfig } from "../project/config-schema.ts";
import type { Project } from "../project/project.ts";

/** All that a harness is told about one start of an agent. */
export interface Launch {
  project: Project;
  /** A worker's seat, or `pm`. */
  seat: string;
  config: SeatConfig;
  /** The seat's worktree; for the PM, the project's root. */
  cwd: string;
  promptFile: string;
  /** `vendor/model`, with `:effort` where one is wanted. */
  model?: string;
  /** The conversation to go on with. */
  resume?: string;
  /** Empty, outside the worktree and this launch's own: the place for injected settings and event logs. */
  folder: string;
  /** The agent's environment, before the harness adds to it. */
  env: NodeJS.ProcessEnv;
  /** Gates and acceptance commands, which the agent may run unasked. */
  checks: string[];
}

export interface Invocation {
  command: [string, ...string[]];
  env?: NodeJS.ProcessEnv;
  /** The conversation's id, where the CLI lets us choose it. */
  session?: string;
}

/** The agent's terminal. */
export interface Pane {
  read(): Promise<string>;
  title(): Promise<string>;
  /** Types one line and presses Enter. */
  type(line: string): Promise<void>;
}

export interface RunningAgent extends Launch {
  pid: number;
  session?: string;
  pane: Pane;
}

/** Totals for one conversation, since its very start. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** In US dollars, where the CLI reports it. */
  cost?: number;
}

/** What a live agent is doing, as far as its CLI tells. */
export interface Activity {
  state: "starting" | "working" | "idle" | "needs-you" | "rate-limited";
  /** The dialog, the limit or the error, in one line. */
  detail?: string;
  /** Its latest tool call, in one line, already redacted. */
  doing?: string;
  session?: string;
  usage?: Usage;
}

export interface Harness {
  /** What to look for on PATH. Missing where the seat's `command` must say. */
  program?: string;
  /** Whether a live agent takes messages. One that does not is launched again, with the message in its prompt. */
  interactive: boolean;
  launch(launch: Launch): Promise<Invocation>;
}
