import { gitList } from "#system/git.ts";

export const TASK_TRAILER = "Team-Task";
export const REVERT_TRAILER = "Team-Revert";

/** A commit that landed or reverted a task. */
export interface Landing {
  commit: string;
  task: string;
  reverts: boolean;
}

/** Newest first. */
export async function landingsIn(root: string, range: string): Promise<Landing[]> {
  const format = `--format=%H%n%(trailers:key=${TASK_TRAILER},key=${REVERT_TRAILER},unfold)`;
  const grep = ["--grep", `^${TASK_TRAILER}: `, "--grep", `^${REVERT_TRAILER}: `];
  const entries = await gitList(root, [
    "log",
    "-z",
    "--topo-order",
    "--no-show-signature",
    format,
    ...grep,
    range,
    "--",
  ]);
  return entries.flatMap((entry) => {
    const [commit = "", ...trailers] = entry.trim().split("\n");
    return trailers.map((line) => ({
      commit,
      task: line.replace(/^.*?: */, ""),
      reverts: line.startsWith(REVERT_TRAILER),
    }));
  });
}
