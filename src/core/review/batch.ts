import { some } from "#system/text.ts";
import type { Gate } from "../project/config-schema.ts";
import type { Project } from "../project/project.ts";
import type { Candidate } from "./candidate.ts";
import { runTrial, type TrialOptions } from "./run-trial.ts";
import { type Level, levelOf, type Merged } from "./stack.ts";
import type { ProtectedChange } from "./tamper/protected-changes.ts";
import type { Trial, TrialPlan } from "./trial.ts";

/** What all trials of one review or one landing share. */
export interface Batch extends Pick<TrialOptions, "dir" | "fresh" | "tasks"> {
  project: Project;
  base: Level;
  gates: Gate[];
  /** Asked of each merge before any gate runs. A candidate that it turns away gets no verdict. */
  admits?: (candidate: Candidate, merged: Merged) => Promise<boolean>;
  /** Runs on the base that were made to explain a failure, by how many of the gates they had. */
  baseRuns?: Map<number, Trial>;
}

/** A candidate merged onto the base and the layers below it. */
export interface Layer extends Merged {
  candidate: Candidate;
  guarded: ProtectedChange[];
}

/** A batch on top of a commit, with the project's gates and then those of the candidate's playbook. */
export async function batchOn(
  project: Project,
  commit: string,
  purpose: "review" | "land",
  candidate?: Candidate,
): Promise<Batch> {
  const gates = [...project.config.gates, ...(candidate?.gates ?? [])].filter(
    ({ when }) => purpose === "land" || when !== "land",
  );
  return { project, base: await levelOf(project, commit), gates };
}

export function labelOf(layers: Layer[]): string {
  const ids = layers.map(({ candidate }) => candidate.task.id);
  return some(ids, 3);
}

export function acceptancesOf(candidates: Candidate[]): TrialPlan["acceptances"] {
  return candidates.flatMap(({ task, acceptance: { commands } }) =>
    commands.length > 0 ? { task: task.id, commands } : [],
  );
}

/** Runs the batch's gates on a tree. */
export function tryTree(batch: Batch, tree: string, options: TrialOptions & Partial<TrialPlan>): Promise<Trial> {
  const { project, base, gates, fresh, tasks } = batch;
  const { acceptances = [], ignoreGates } = options;
  const plan = { tree, parent: base.commit, setup: project.config.setup, gates, acceptances, ignoreGates };
  return runTrial(project, plan, { fresh, tasks, ...options });
}

export function tryBase(batch: Batch, again = false): Promise<Trial> {
  return tryTree(batch, batch.base.codeTree, { label: `${batch.project.config.base} alone`, again });
}
