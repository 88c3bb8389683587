import { readObjects } from "#system/git-objects.ts";
import { errorText, Refusal } from "#system/problems.ts";
import { timestamp } from "#system/text.ts";
import { type BaseMove, moveBase } from "../ledger/base-move.ts";
import { findTask, readLedger } from "../ledger/ledger.ts";
import { type Review, reviewFile } from "../ledger/reviews.ts";
import { sameId } from "../ledger/task-id.ts";
import { type LedgerWriter, writeLedger } from "../ledger/write.ts";
import type { Project } from "../project/project.ts";
import { type Batch, tryBase } from "../review/batch.ts";
import { checkIncomingLedger, pullAdvice, type Target } from "./remote.ts";
import { landingsIn } from "./trailers.ts";

/**
 * Finds those of the tasks that the remote has landed already, by another clone or by a push of ours that was killed
 * before the local branch followed, and brings the local branch up to it. Gives their landings.
 */
export async function adoptRemoteLandings(
  project: Project,
  target: Target,
  ids: string[],
): Promise<{ id: string; commit: string }[]> {
  if (target.from === target.onto) return [];
  const landings = await landingsIn(project.root, `${target.from}..${target.onto}`, (await readLedger(project)).tasks);
  const adopted = ids.flatMap((id) => {
    const newest = landings.find(({ task }) => sameId(task, id));
    return newest && !newest.reverts ? { id, commit: newest.commit } : [];
  });
  if (adopted.length === 0) return [];
  const files = adopted.map(({ id }) => reviewFile(id));
  const records = await readObjects(
    project.root,
    files.map((file) => `${target.onto}:${file}`),
  );
  await writeLedger(project, async (writer) => {
    await checkIncomingLedger(project, target, [
      ...files,
      ...adopted.flatMap(({ id }) => findTask(writer.ledger, id)?.file ?? []),
    ]);
    const finished = timestamp();
    const move: BaseMove = {
      from: target.from,
      to: target.onto,
      reason: `team: catch up with ${project.config.remote}`,
      patches: adopted.map(({ id }) => ({ id, patch: { status: "done", finished } })),
      files: files.flatMap((file, at) => (records[at] ? { file, text: records[at].content.toString() } : [])),
    };
    await moveBase(writer, move);
  });
  return adopted;
}

export async function followRemote(writer: LedgerWriter, target: Target): Promise<void> {
  if (target.from === target.onto) return;
  await checkIncomingLedger(writer.project, target);
  const reason = `team: catch up with ${writer.project.config.remote}`;
  await moveBase(writer, { from: target.from, to: target.onto, reason, patches: [], files: [] });
}

/** A worker can mend a clash with the remote's commits only once the local base has them. It follows if they are green. */
export async function followAfterFailure(batch: Batch, target: Target, rejected: Review[]): Promise<void> {
  if (target.from === target.onto || !rejected.some(({ verdict }) => verdict === "FAIL")) return;
  const { project } = batch;
  const { base, remote } = project.config;
  const stays = `${base} stays behind ${remote}/${base}, on which the task was tried.`;
  if ((await tryBase(batch)).failure)
    return project.observer.notice(`${stays} The gates fail there. ${pullAdvice(project)}`);
  try {
    await writeLedger(project, (writer) => followRemote(writer, target));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    project.observer.notice(`${stays} ${errorText(error, " ")}`);
  }
}
