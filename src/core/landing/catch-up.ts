import { readObjects } from "#system/git-objects.ts";
import { timestamp } from "#system/text.ts";
import { type BaseMove, moveBase } from "../ledger/base-move.ts";
import { findTask, readLedger } from "../ledger/ledger.ts";
import { reviewFile } from "../ledger/reviews.ts";
import { sameId } from "../ledger/task-id.ts";
import { writeLedger } from "../ledger/write.ts";
import type { Project } from "../project/project.ts";
import { checkIncomingLedger, type Target } from "./remote.ts";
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
