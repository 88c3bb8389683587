import { acceptancesOf, type Batch, type Layer, labelOf, tryBase, tryTree } from "./batch.ts";
import { baseFinding, type Finding, failureFinding, rewriteFinding } from "./findings.ts";
import type { Trial } from "./trial.ts";

export interface Verified {
  trial: Trial;
  /** What is wrong, laid at the door of the top layer. Missing when all is green. */
  finding?: Finding;
}

/** Runs the gates on the top of a stack, and every layer's acceptance. */
export async function verify(batch: Batch, layers: Layer[], again = false): Promise<Verified> {
  const top = layers.at(-1) as Layer;
  const acceptances = acceptancesOf(layers.map(({ candidate }) => candidate));
  const trial = await tryTree(batch, top.codeTree, { label: labelOf(layers), dir: batch.dir, acceptances, again });
  if (trial.failure) return { trial, finding: failureFinding(trial.failure, top.candidate.task.id) };
  if (trial.rewritten.length === 0) return { trial };
  // Files that the gates rewrite on the base as well are the project's own habit.
  const { rewritten: usual } = await tryBase(batch);
  const unusual = trial.rewritten.filter((path) => !usual.includes(path));
  return { trial, finding: unusual.length > 0 ? rewriteFinding(unusual) : undefined };
}

/** Whether the command that failed fails on the base too. An earlier pass cannot tell: a service may be down by now. */
async function baseSharesFailure(batch: Batch, { failure, commands }: Trial): Promise<boolean> {
  if (!failure || failure.command.kind === "acceptance" || failure.command.timedOut) return false;
  const gates = batch.gates.slice(0, commands.filter(({ kind }) => kind === "gate").length);
  const onBase = batch.baseRuns?.get(gates.length) ?? (await tryBase({ ...batch, gates }, true));
  batch.baseRuns?.set(gates.length, onBase);
  return onBase.failure?.command.run === failure.command.run;
}

export interface Culprit extends Required<Verified> {
  /** The layers below it are green together. */
  at: number;
}

/** Halves a red stack down to the first layer that makes it red. The lowest `proven` layers are known to be green. */
export async function findCulprit(
  batch: Batch,
  layers: Layer[],
  red: Required<Verified>,
  proven: number,
): Promise<Culprit> {
  const baseIsRed = proven === 0 && (await baseSharesFailure(batch, red.trial));
  let [green, high, worst] = [proven, layers.length, red];
  while (high - green > 1) {
    // Halving needs a green start; on a red base, only a task that is seen to repair it can give one.
    const needsRepair = baseIsRed && green === 0;
    const middle = needsRepair ? 1 : (green + high) >> 1;
    const { trial, finding } = await verify(batch, layers.slice(0, middle), needsRepair);
    if (finding) [high, worst] = [middle, { trial, finding }];
    else green = middle;
  }
  const { trial } = worst;
  const blameBase = green === 0 && (await baseSharesFailure(batch, trial));
  const owner = layers[green]?.candidate.task.id ?? "";
  const finding =
    blameBase && trial.failure ? baseFinding(trial.failure, owner, batch.project.config.base) : worst.finding;
  return { at: green, trial, finding };
}
