import type { CommandResult } from "../ledger/reviews.ts";
import type { Config, Gate } from "../project/config-schema.ts";

/** One code tree and the commands to run on it. */
export interface TrialPlan {
  tree: string;
  /** The commit that the checkout's history continues from. */
  parent: string;
  setup: Config["setup"];
  gates: Gate[];
  acceptances: { task: string; commands: string[] }[];
  /** Goes on to the acceptance even when a gate fails. */
  ignoreGates?: boolean;
}

export interface Failure {
  command: CommandResult;
  /** Whose acceptance it is. */
  task?: string;
  /** The end of its output, redacted. */
  output: string;
  failingTests: string[];
  /** What the runner said of the first of them, redacted. */
  firstFailure?: string;
  log: string;
}

export interface GateRun {
  /** Setup and the gates, as far as they ran. */
  commands: CommandResult[];
  testsPassed?: number;
  /** Tracked files that were no longer as committed after the gates. */
  rewritten: string[];
  failure?: Failure;
}

export interface Trial extends GateRun {
  /** By task. */
  acceptance: Map<string, CommandResult[]>;
}

/** Stands for the commands and their order. An audit works it out again from a record's own list. */
export function commandList(commands: Pick<CommandResult, "kind" | "run">[]): string {
  return JSON.stringify(commands.map(({ kind, run }) => [kind, run]));
}
