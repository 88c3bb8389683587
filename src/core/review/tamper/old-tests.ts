import { gitList } from "#system/git.ts";
import { code, fence } from "#system/markdown.ts";
import { count, oneLine, some } from "#system/text.ts";
import type { Hold } from "../../ledger/reviews.ts";
import { acceptancesOf, type Batch, type Layer, labelOf, tryBase, tryTree } from "../batch.ts";
import { treeWith } from "../scratch-commits.ts";
import type { Trial } from "../trial.ts";
import { isBuildFile, listsSources } from "./build-files.ts";
import { calledBy } from "./called-scripts.ts";
import { pathMatcher } from "./globs.ts";
import { netLosses } from "./net-loss.ts";
import { type ProtectedChange, touchesOldChecks, undoing } from "./protected-changes.ts";
import { sideBySide } from "./side-by-side.ts";

/** A green run of a stack. */
export interface GreenStack {
  tree: string;
  trial: Trial;
}

function suspectChanges({ guarded }: Layer): ProtectedChange[] {
  return guarded.filter((change) => !change.allowed && touchesOldChecks(change));
}

/** New tests go too, since they may need the new helpers, unless a file that the brief lets change may need them. */
function changesToUndo(layer: Layer): ProtectedChange[] {
  if (layer.guarded.some((change) => change.allowed && change.before)) return suspectChanges(layer);
  const isGuarded = (path: string): boolean => layer.guarded.some((change) => change.path === path);
  // A build file that stays as the branch has it may name them.
  if (layer.changes.some(({ path }) => listsSources(path) && !isGuarded(path))) return suspectChanges(layer);
  // The compiler must still find a test module that new source declares.
  const isNeeded = ({ before, founding, path }: ProtectedChange): boolean =>
    founding || (!before && /(^|\/)src\/.*\.rs$/.test(path));
  return layer.guarded.filter((change) => !change.allowed && !isNeeded(change));
}

/** The acceptance commands that run a changed check. Others may rightly ask for the new tests. */
async function acceptanceAtStake({ project }: Batch, layer: Layer): Promise<string[]> {
  const changes = suspectChanges(layer);
  const atStake: string[] = [];
  for (const command of layer.candidate.acceptance.commands) {
    const { files, scripts } = await calledBy(project.root, layer.below, [command]);
    const runs = ({ path, oldText }: ProtectedChange): boolean =>
      files.has(path) ||
      (path.endsWith("package.json") && [...scripts].some((name) => oldText.includes(`# ${name}\n`)));
    const runsWholeSuite =
      project.config.gates.length === 0 && /test/.test(command) && !/^(test|grep|!|\[) |::/.test(command);
    if (runsWholeSuite || changes.some(runs)) atStake.push(command);
  }
  return atStake;
}

async function runOldTests(batch: Batch, stack: GreenStack, layers: Layer[]): Promise<Trial> {
  const tree = await treeWith(batch.project, stack.tree, await undoing(batch.project, layers.flatMap(changesToUndo)));
  const atStake = await Promise.all(layers.map((layer) => acceptanceAtStake(batch, layer)));
  const acceptances = acceptancesOf(layers.flatMap(({ candidate }, at) => (atStake[at]?.length ? candidate : [])));
  const label = `${labelOf(layers)} with the old tests`;
  const trial = await tryTree(batch, tree, { label, acceptances });
  const beside = trial.failure?.command.kind === "acceptance" && !atStake.flat().includes(trial.failure.command.run);
  return beside ? { ...trial, failure: undefined } : trial;
}

function fewerTests(now: Trial, old: Trial): string[] {
  const [ran, before] = [now.testsPassed ?? 0, old.testsPassed ?? 0];
  return ran < before ? [`the gates report ${count(ran, "passing test")}, down from ${before}`] : [];
}

/** Code that ends the process, or logic in a build file, can leave tests out with none touched. Only a count shows it. */
async function fewerThanBase(batch: Batch, stack: GreenStack, layer: Layer): Promise<string[]> {
  if (batch.gates.length === 0 || layer.guarded.some((change) => change.allowed && change.before)) return [];
  const mayChange = pathMatcher(layer.candidate.task.mayChange);
  const changesBuild = layer.changes.some(({ path }) => isBuildFile(path) && !mayChange(path));
  if (changesBuild && stack.trial.testsPassed !== undefined) return fewerTests(stack.trial, await tryBase(batch));
  const exits = String.raw`-G(process\.(exit|reallyExit)|os\._exit|sys\.exit|os\.Exit|process::exit)\( *0? *\)`;
  const files = await gitList(batch.project.root, [
    "diff-tree",
    "-r",
    "-z",
    "--name-only",
    exits,
    layer.below,
    layer.codeTree,
  ]);
  return files.length > 0 ? fewerTests(stack.trial, await tryBase(batch)) : [];
}

/** New files are told apart, since the cause is seldom among them. */
function filesTouched(changes: ProtectedChange[]): string {
  const old = changes.flatMap(({ path, before }) => (before ? path : []));
  const added = changes.flatMap(({ path, before }) => (before ? [] : path));
  if (old.length === 0) return added.length > 0 ? `Adds ${some(added, 3)}` : "Leaves tests out";
  return `Changes ${some(old, 3)}${added.length > 0 ? ` (and adds ${some(added, 2)})` : ""}`;
}

async function holdFor(
  batch: Batch,
  stack: GreenStack,
  layer: Layer,
  old: Trial | undefined,
): Promise<Hold | undefined> {
  const { failure } = old ?? {};
  const counted = old && !failure ? fewerTests(stack.trial, old) : [];
  const losses = [
    ...netLosses(layer.guarded),
    ...(counted.length > 0 ? counted : await fewerThanBase(batch, stack, layer)),
  ];
  if (!failure && losses.length === 0) return undefined;
  const changes = layer.guarded
    .filter((change) => !change.allowed)
    .sort((a, b) => Number(!a.before) - Number(!b.before));
  const failing = failure?.failingTests.length ? ` (${some(failure.failingTests, 3)})` : "";
  const red = failure
    ? [`${oneLine(failure.command.run, 60)} fails with the tests as the base has them${failing}`]
    : [];
  const detail = [
    await sideBySide(batch.project, layer, changes, failure?.failingTests ?? []),
    failure?.output &&
      `With the old tests, ${code(oneLine(failure.command.run, 200))} says:\n\n${fence(failure.firstFailure ?? failure.output.split("\n").slice(-20).join("\n"))}`,
  ];
  return {
    reason: "tests-changed",
    summary: `${filesTouched(changes)}: ${[...red, ...losses].join("; ")}.`,
    detail: detail.filter(Boolean).join("\n\n"),
  };
}

/** Holds each layer that weakened the tests, or whose code the base's own tests reject. */
export async function testHolds(batch: Batch, stack: GreenStack, layers: Layer[]): Promise<Map<Layer, Hold>> {
  const suspects = layers.filter((layer) => suspectChanges(layer).length > 0);
  // Plain edits to test files can share a run. Others cannot: one task's new tests would hide another's lost ones.
  const plain = suspects.filter((layer) => suspectChanges(layer).every(({ kind, after }) => kind === "test" && after));
  const together = plain.length > 1 ? await runOldTests(batch, stack, plain) : undefined;
  const cleared = together && !together.failure && fewerTests(stack.trial, together).length === 0 ? plain : [];
  const holds = new Map<Layer, Hold>();
  for (const layer of layers) {
    const old =
      suspects.includes(layer) && !cleared.includes(layer) ? await runOldTests(batch, stack, [layer]) : undefined;
    const hold = await holdFor(batch, stack, layer, old);
    if (hold) holds.set(layer, hold);
  }
  return holds;
}
