import { fence } from "#system/markdown.ts";
import { oneLine, some } from "#system/text.ts";
import type { Hold, HoldReason } from "../ledger/reviews.ts";
import { grantedFor } from "./approvals.ts";
import { acceptancesOf, type Batch, type Layer, tryTree } from "./batch.ts";
import { treeWith } from "./scratch-commits.ts";
import { pathMatcher } from "./tamper/globs.ts";
import { type GreenStack, testHolds } from "./tamper/old-tests.ts";

function scopeHold({ candidate: { task }, changes }: Layer): Hold | undefined {
  if (task.scope.length === 0) return undefined;
  const [inScope, mayChange] = [pathMatcher(task.scope), pathMatcher(task.mayChange)];
  const outside = changes.map(({ path }) => path).filter((path) => !inScope(path) && !mayChange(path));
  if (outside.length === 0) return undefined;
  const summary = `Changes ${some(outside, 5)}, outside its scope (${some(task.scope, 5)}).`;
  return { reason: "out-of-scope", summary, detail: outside.length > 5 ? fence(outside.slice(0, 100).join("\n")) : "" };
}

function flakyHold({ trial }: GreenStack, { candidate }: Layer): Hold | undefined {
  const retried = trial.commands.find(({ tries }) => tries);
  // A lucky run on a newer base does not clear the commit.
  if (!retried) return candidate.previous?.holds.find(({ reason }) => reason === "flaky");
  return { reason: "flaky", summary: `${oneLine(retried.run, 80)} passed only on try ${retried.tries}.`, detail: "" };
}

/** Runs the acceptance, or the gates where there is none, on the base with only the branch's tests. It has to fail. */
async function flipHold(batch: Batch, layer: Layer): Promise<Hold | undefined> {
  const { candidate, guarded, below } = layer;
  if (!candidate.strong) return undefined;
  const tests = guarded.filter(({ kind, restored }) => kind === "test" && restored === undefined);
  const tree = await treeWith(batch.project, below, tests);
  const acceptances = acceptancesOf([candidate]);
  const label = `${candidate.task.id} without its change`;
  const { failure } = await tryTree(batch, tree, { label, acceptances, ignoreGates: acceptances.length > 0 });
  if (failure && failure.command.kind !== "setup") return undefined;
  const what = acceptances.length > 0 ? "The acceptance passes" : "There is no acceptance, and the gates pass";
  const summary = failure
    ? "Setup fails without the change, so no flip could be shown."
    : `${what} without the change too, which proves nothing.`;
  return { reason: "no-flip", summary, detail: "" };
}

function remoteHold({ candidate }: Layer): Hold | undefined {
  const summary = "The task comes from outside, and nobody here has written acceptance for it.";
  return candidate.unvetted ? { reason: "remote", summary, detail: "" } : undefined;
}

/** Each layer's holds, in a stack that is green. What has been approved already is not looked for again. */
export async function findHolds(batch: Batch, stack: GreenStack, layers: Layer[]): Promise<Hold[][]> {
  const approved = ({ candidate: { task, commit } }: Layer, reason: HoldReason): Hold | undefined =>
    grantedFor(batch.project, task.id, commit)?.holds.find((hold) => hold.reason === reason);
  const unapproved = layers.filter((layer) => !approved(layer, "tests-changed"));
  const tests = await testHolds(batch, stack, unapproved);
  const all: Hold[][] = [];
  for (const layer of layers) {
    const holds = [
      approved(layer, "tests-changed") ?? tests.get(layer),
      scopeHold(layer),
      flakyHold(stack, layer),
      approved(layer, "no-flip") ?? (await flipHold(batch, layer)),
      remoteHold(layer),
    ];
    all.push(holds.filter((hold) => hold !== undefined));
  }
  return all;
}
