import type { Project } from "../project/project.ts";
import { modifiedPaths } from "./checkout/checkout.ts";
import type { FileStamps } from "./checkout/file-stamps.ts";
import { type Slot, withCheckout } from "./checkout/pool.ts";
import { prepare } from "./checkout/prepare.ts";
import { type Snapshot, takeSnapshot } from "./checkout/snapshot.ts";
import { CommandRunner } from "./command-runner.ts";
import { storeAcceptance, storedTrial, storeGates } from "./evidence.ts";
import { scratchCommit } from "./scratch-commits.ts";
import { testsPassed } from "./test-output.ts";
import type { GateRun, Trial, TrialPlan } from "./trial.ts";

export interface TrialOptions {
  /** Says in progress lines what is being tested. */
  label: string;
  /** The tasks whose verdict waits for it. */
  tasks?: string[];
  /** A checkout of the user's choosing, in place of one from the pool. */
  dir?: string;
  /** Uses neither stored evidence nor a kept setup. */
  fresh?: boolean;
  /** Uses no stored evidence. */
  again?: boolean;
}

interface Bench {
  slot: Slot;
  runner: CommandRunner;
  commit: string;
}

async function runGates(
  { slot, runner, commit }: Bench,
  plan: TrialPlan,
  fresh: boolean,
): Promise<[GateRun, FileStamps]> {
  const { setup, installed } = await prepare(slot.checkout, commit, { runner, setup: plan.setup, keep: !fresh });
  const run: GateRun = { commands: setup ? [setup] : [], rewritten: [] };
  if (setup && setup.exitCode !== 0) return [{ ...run, failure: runner.failure(setup) }, installed];
  for (const gate of plan.gates) {
    const result = await runner.command("gate", gate);
    run.commands.push(result);
    if (result.exitCode !== 0 && !plan.ignoreGates) return [{ ...run, failure: runner.failure(result) }, installed];
    const passed = testsPassed(runner.lastOutput());
    if (passed !== undefined) run.testsPassed = (run.testsPassed ?? 0) + passed;
  }
  if (plan.gates.length > 0) run.rewritten = await modifiedPaths(slot.checkout);
  return [run, installed];
}

/** Each acceptance starts from the checkout as the gates left it, so that none can prepare the ground for the next. */
async function runOnBench(bench: Bench, plan: TrialPlan, fresh: boolean): Promise<Trial> {
  const { checkout } = bench.slot;
  const acceptance: Trial["acceptance"] = new Map();
  const waiting = [...plan.acceptances];
  let snapshot: Snapshot | undefined;
  try {
    for (;;) {
      const [gates, installed] = await runGates(bench, plan, fresh);
      if (!plan.ignoreGates) storeGates(checkout.project, plan, gates);
      if (gates.failure) return { ...gates, acceptance };
      if (waiting.length > 1) snapshot = await takeSnapshot(checkout, bench.commit, installed);
      for (let next = waiting.shift(); next; next = waiting.shift()) {
        const results = await bench.runner.acceptance(next.task, next.commands);
        if (!plan.ignoreGates) storeAcceptance(checkout.project, plan, next.commands, results);
        acceptance.set(next.task, results);
        const failed = results.find(({ exitCode }) => exitCode !== 0);
        if (failed) return { ...gates, acceptance, failure: bench.runner.failure(failed, next.task) };
        if (waiting.length > 0 && !(await snapshot?.restore())) break;
      }
      if (waiting.length === 0) return { ...gates, acceptance };
    }
  } finally {
    snapshot?.discard();
  }
}

/** Runs setup, the gates and each acceptance on a clean checkout of the tree, unless there is evidence for just that. */
export async function runTrial(project: Project, plan: TrialPlan, options: TrialOptions): Promise<Trial> {
  const { label, dir, fresh = false, again } = options;
  const stored = (): Trial | undefined => (fresh || again || dir ? undefined : storedTrial(project, plan));
  return (
    stored() ??
    withCheckout(project, dir, async (slot) => {
      // The process that we waited for may have run the very same.
      const meanwhile = stored();
      if (meanwhile) return meanwhile;
      const commit = await scratchCommit(project, plan.tree, [plan.parent]);
      return runOnBench({ slot, runner: new CommandRunner(slot, label, options.tasks), commit }, plan, fresh);
    })
  );
}
