import { isDeepStrictEqual } from "node:util";
import { declaredSubmodules } from "#system/submodules.ts";
import { mayLand, type Review } from "../ledger/reviews.ts";
import { sameId } from "../ledger/task-id.ts";
import type { Batch, Layer } from "./batch.ts";
import type { Candidate } from "./candidate.ts";
import { composeReview } from "./compose.ts";
import { mergeFinding, nestedFinding, unrunnableFinding } from "./findings.ts";
import { findHolds } from "./holds.ts";
import { mergeOnto } from "./stack.ts";
import { protectedChanges, touchesOldChecks } from "./tamper/protected-changes.ts";
import type { Trial } from "./trial.ts";
import { findCulprit, verify } from "./verify.ts";

export interface Judgement {
  /** Green together, in this order, with no hold that is not approved. */
  passed: { layer: Layer; review: Review }[];
  rejected: Review[];
  /** Can be judged only once the others have landed, or failed to. */
  postponed: Candidate[];
}

/** Tests that two tasks change cannot be put back for one of them alone. */
function sharesProtectedFile(layer: Layer, below: Layer[]): boolean {
  const touched = new Set(below.flatMap(({ guarded }) => guarded.map(({ path }) => path)));
  return layer.guarded.some((change) => touchesOldChecks(change) && touched.has(change.path));
}

/** Of a repository that was committed inside this one by mistake, git holds a commit's id and none of the files. */
async function nestedRepositories({ project }: Batch, { changes, codeTree }: Layer): Promise<string[]> {
  const added = changes.filter(({ before, after }) => after?.mode === "160000" && before?.mode !== "160000");
  const declared = added.length > 0 ? await declaredSubmodules(project.root, codeTree) : [];
  return added.map(({ path }) => path).filter((path) => !declared.some((submodule) => submodule.path === path));
}

/** Merges the queue onto the layers that are there. Whatever cannot join goes into the judgement. */
async function stackUp(
  batch: Batch,
  layers: Layer[],
  queue: Candidate[],
  all: Candidate[],
  judgement: Judgement,
): Promise<void> {
  const { project } = batch;
  for (const candidate of queue) {
    const isMissing = (id: string): boolean =>
      all.some(({ task }) => sameId(task.id, id)) && !layers.some((layer) => sameId(layer.candidate.task.id, id));
    // The batch runs the playbook gates of its first candidate, so one with others needs a batch of its own.
    if (all[0] && !isDeepStrictEqual(candidate.gates, all[0].gates)) {
      judgement.postponed.push(candidate);
      continue;
    }
    const merged = await mergeOnto(project, layers.at(-1) ?? batch.base, candidate);
    if (candidate.task.deps.some(isMissing) || ("reason" in merged && layers.length > 0)) {
      judgement.postponed.push(candidate);
    } else if ("reason" in merged) {
      judgement.rejected.push(
        await composeReview(batch, candidate, { finding: mergeFinding(merged, project.config.base) }),
      );
    } else if ((await batch.admits?.(candidate, merged)) ?? true) {
      const layer = { ...merged, candidate, guarded: await protectedChanges(project, candidate, merged) };
      const finding =
        nestedFinding(await nestedRepositories(batch, layer)) ??
        unrunnableFinding(candidate, project.config.gates.length + candidate.gates.length > 0);
      if (finding) judgement.rejected.push(await composeReview(batch, candidate, { layer, finding }));
      else if (sharesProtectedFile(layer, layers)) judgement.postponed.push(candidate);
      else layers.push(layer);
    }
  }
}

async function greenReviews(batch: Batch, layers: Layer[], trial: Trial): Promise<Judgement["passed"]> {
  const tree = (layers.at(-1) as Layer).codeTree;
  const holds = await findHolds(batch, { tree, trial }, layers);
  const reviews: Judgement["passed"] = [];
  for (const [at, layer] of layers.entries()) {
    reviews.push({
      layer,
      review: await composeReview(batch, layer.candidate, { layer, tree, trial, holds: holds[at] }),
    });
  }
  return reviews;
}

/**
 * Stacks the candidates on the base in the order given and tests them as one. It takes out each that fails or is held,
 * until what is left is green. One candidate alone is never postponed.
 */
export async function judge(shared: Batch, candidates: Candidate[]): Promise<Judgement> {
  const batch = { ...shared, tasks: candidates.map(({ task }) => task.id), baseRuns: new Map() };
  const judgement: Judgement = { passed: [], rejected: [], postponed: [] };
  let layers: Layer[] = [];
  let queue = candidates;
  let proven = 0;
  for (;;) {
    await stackUp(batch, layers, queue, candidates.length > 1 ? candidates : [], judgement);
    if (layers.length === 0) return judgement;
    const { trial, finding } = await verify(batch, layers);
    let out: Layer[];
    if (finding) {
      const culprit = await findCulprit(batch, layers, { trial, finding }, proven);
      const layer = layers[culprit.at] as Layer;
      judgement.rejected.push(await composeReview(batch, layer.candidate, { layer, ...culprit }));
      [out, proven] = [[layer], culprit.at];
    } else {
      const reviews = await greenReviews(batch, layers, trial);
      const held = reviews.filter(({ review }) => !mayLand(review));
      if (held.length === 0) return { ...judgement, passed: reviews };
      judgement.rejected.push(...held.map(({ review }) => review));
      [out, proven] = [held.map(({ layer }) => layer), 0];
    }
    const first = layers.indexOf(out[0] as Layer);
    queue = layers.slice(first).flatMap((layer) => (out.includes(layer) ? [] : layer.candidate));
    layers = layers.slice(0, first);
  }
}
