import { delimiter, join, resolve } from "node:path";
import { seatFolder } from "#core/crew/seat-record.ts";
import { findTask } from "#core/ledger/ledger.ts";
import { type Attempt, causeStamp, type Memory } from "#core/overview/engine-memory.ts";
import type { Snapshot } from "#core/overview/snapshot.ts";
import { baseRef, ledgerPath } from "#core/project/project.ts";
import { checkoutsOf } from "#core/project/repository.ts";

const GIT_BUSY = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "index.lock"];

/** Beside the config, the files in which it would show that a refusal's cause has been mended. */
function causeFiles({ project, ledger }: Snapshot, { task: id, seat, problems = [] }: Attempt): string[] {
  const { root, gitDir, commonDir } = project;
  const task = id ? findTask(ledger, id) : undefined;
  const byCode: Record<string, () => string[]> = {
    "not-installed": () => (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(root, folder)),
    "git-busy": () => GIT_BUSY.map((name) => join(gitDir, name)),
    "branch-in-use": () => [...checkoutsOf(project, root)].map((checkout) => join(checkout.gitDir, "HEAD")),
  };
  const refs = task ? [baseRef(project), ...(task.branch ? [`refs/heads/${task.branch}`] : [])] : [];
  return [
    ...problems.flatMap(({ code, file }) => (file ? resolve(root, file) : (byCode[code]?.() ?? []))),
    ...refs.map((ref) => join(commonDir, ref)),
    ...(task ? [ledgerPath(project, task.file)] : []),
    ...(seat ? [seatFolder(project, seat, "seat.json")] : []),
  ];
}

/** Ties each new refusal to those files as they are now. It is forgotten once one of them changes. */
export function withCauses(snapshot: Snapshot, memory: Memory): Memory {
  const attempts = Object.entries(memory.attempts).map(([key, attempt]) => {
    if (!attempt.problems || attempt.causes) return [key, attempt];
    const causes = Object.fromEntries(causeFiles(snapshot, attempt).map((file) => [file, causeStamp(file)]));
    return [key, { ...attempt, causes }];
  });
  return { ...memory, attempts: Object.fromEntries(attempts) };
}
