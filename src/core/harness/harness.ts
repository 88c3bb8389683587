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
  /** It is there to read another's work. */
  readOnly?: boolean;
}

export interface Invocation {
  command: [string, ...string[]];
  env?: NodeJS.ProcessEnv;
  /** The conversation's id, where it can be resumed even if the agent never gets to its first turn. */
  session?: string;
}

/** The agent's terminal. */
export interface Pane {
  read(): Promise<string>;
  title(): Promise<string>;
  /** Types one line, which may be empty, and presses Enter. */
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

/** One thing that a CLI has told us, in terms that all of them share. */
export interface Signal {
  /** A turn runs, has ended, or waits at a dialog. */
  phase?: "working" | "idle" | "dialog";
  /** What the dialog asks. */
  question?: string;
  /** Why the model's latest request failed. Empty when it did not. */
  error?: string;
  /** A tool call, not yet redacted. */
  doing?: string;
  session?: string;
  transcript?: string;
  /** The ids of the messages that are in the turn's prompt. */
  received?: string[];
  /** The CLI takes nothing through its own channel until a typed line has begun a turn. */
  needsTyping?: boolean;
  usage?: Usage;
  /** The reading of a meter, in US dollars, that may or may not start from zero on a resume. */
  meter?: number;
  /** When it happened, where that may be long before it is read. */
  at?: number;
}

/** A CLI's own way to hand a live agent a message, which leaves a person's draft alone. */
export interface Delivery {
  send(agent: RunningAgent, text: string): Promise<void> | void;
  /** How long an idle agent may take to begin its turn, before the message counts as lost. */
  patienceMs: number;
}

export interface Harness {
  /** What to look for on PATH. Missing where the seat's `command` must say. */
  program?: string;
  /** Whether a live agent takes messages. One that does not is launched again, with the message in its prompt. */
  interactive: boolean;
  /** Starts a conversation, or resumes one. */
  launch(launch: Launch): Promise<Invocation>;
  delivery?: Delivery;
  /** What is typed in the input box, if the screen shows one that takes a line now. Without it, nothing is ever typed. */
  inputBox?(screen: string): string | undefined;
  /** Whether a typed line names a file with the mail, and not the command that prints it. */
  readsMailFromFile?: boolean;
  /** Why a request is being retried, where only the screen says so. */
  retryCause?(screen: string): string | undefined;
  /** Finds out what no hook tells, such as Esc. Called when the screen disagrees with the signals. */
  probe?(agent: RunningAgent, screen: string): Promise<Signal | undefined>;
  /** Gives a function that is shown each record of one transcript in turn, for usage and for what no hook tells. */
  transcriptReader?(): (record: never) => Signal | undefined;
}
