import { refuse, refuseAny } from "#system/problems.ts";
import { readTask } from "../ledger/ledger.ts";
import type { CommandResult } from "../ledger/reviews.ts";
import type { Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { runTrial } from "../review/run-trial.ts";
import type { Failure } from "../review/trial.ts";
import { auditLedger } from "./audit.ts";

export interface Replay {
  id: string;
  tree: string;
  commands: CommandResult[];
  failure?: Failure;
}

/** Runs a landed task's recorded commands again, from nothing, on the tree that they passed on. */
export async function replayTask(project: Project, id: string): Promise<Replay> {
  authorize(project, "review");
  const task = await readTask(project, id);
  const { proved, problems } = await auditLedger(project, [task]);
  refuseAny(problems);
  const [proof] = proved;
  if (!proof)
    refuse(
      "not-landed",
      `${task.id} has not landed, so there is nothing to replay.`,
      `See where it stands: team show ${task.id}`,
    );
  const { record, tested } = proof;
  const { gates, limits } = project.config;
  const recorded = (kind: CommandResult["kind"]): CommandResult[] =>
    record.commands.filter((command) => command.kind === kind);
  const asGate = ({ run, tries = 1 }: CommandResult): (typeof gates)[number] => ({
    run,
    timeout: gates.find((gate) => gate.run === run)?.timeout ?? limits.acceptance,
    retries: tries - 1,
    when: "always",
  });
  const commands = recorded("acceptance").map(({ run }) => run);
  const plan = {
    tree: record.tree ?? "",
    parent: tested,
    setup: recorded("setup").map(asGate)[0],
    gates: recorded("gate").map(asGate),
    acceptances: commands.length > 0 ? [{ task: task.id, commands }] : [],
  };
  const trial = await runTrial(project, plan, { label: `${task.id} again`, fresh: true });
  return {
    id: task.id,
    tree: plan.tree,
    commands: [...trial.commands, ...(trial.acceptance.get(task.id) ?? [])],
    failure: trial.failure,
  };
}
