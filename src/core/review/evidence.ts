import { readRecord, remove, writeJson } from "#system/files.ts";
import { sha256 } from "#system/hash.ts";
import type { CommandResult } from "../ledger/reviews.ts";
import { type Project, statePath } from "../project/project.ts";
import type { GateRun, Trial, TrialPlan } from "./trial.ts";

// Evidence is kept in the state folder, under the code tree and the commands that it holds for.

function evidenceFile(project: Project, { tree, setup, gates }: TrialPlan, acceptance: string[] = []): string {
  const commands = JSON.stringify([
    setup?.run,
    project.config.copy,
    gates.map(({ run, timeout, retries }) => [run, timeout, retries]),
    acceptance,
  ]);
  return statePath(project, "evidence", `${tree}-${sha256(commands).slice(0, 32)}.json`);
}

/** Only a pass is reused: a failure may be the machine's doing. */
export function storedTrial(project: Project, plan: TrialPlan): Trial | undefined {
  const gates = readRecord<GateRun>(evidenceFile(project, plan), "commands", "rewritten");
  if (!gates || gates.failure) return undefined;
  const acceptance: Trial["acceptance"] = new Map();
  for (const { task, commands } of plan.acceptances) {
    const results = readRecord<CommandResult[]>(evidenceFile(project, plan, commands), "length");
    if (!results) return undefined;
    acceptance.set(task, results);
  }
  return { ...gates, acceptance };
}

export function storeGates(project: Project, plan: TrialPlan, gates: GateRun): void {
  writeJson(evidenceFile(project, plan), gates);
}

/** Only a pass is kept; a failure takes an earlier pass back. */
export function storeAcceptance(project: Project, plan: TrialPlan, commands: string[], results: CommandResult[]): void {
  const file = evidenceFile(project, plan, commands);
  if (results.every(({ exitCode }) => exitCode === 0)) writeJson(file, results);
  else remove(file);
}
