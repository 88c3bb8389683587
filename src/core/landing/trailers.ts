import { gitList } from "#system/git.ts";
import type { Task } from "../ledger/task.ts";

export const TASK_TRAILER = "Team-Task";
export const REVERT_TRAILER = "Team-Revert";

/** A commit that landed or reverted a task. */
export interface Landing {
  commit: string;
  task: string;
  /** The id in the commit's message, which differs once the task has been given a new one. */
  landedAs: string;
  reverts: boolean;
}

/** Newest first. With `files`, only those that change one of them. */
export async function landingsIn(root: string, range: string, tasks: Task[], files: string[] = []): Promise<Landing[]> {
  const renumbered = new Map(tasks.flatMap(({ id, landings = [] }) => landings.map((commit) => [commit, id] as const)));
  const format = `--format=%H%n%(trailers:key=${TASK_TRAILER},key=${REVERT_TRAILER},unfold)`;
  const grep = ["--basic-regexp", "--grep", `^${TASK_TRAILER}: `, "--grep", `^${REVERT_TRAILER}: `];
  const entries = await gitList(root, [
    "log",
    "-z",
    "--topo-order",
    "--no-show-signature",
    format,
    ...grep,
    range,
    "--",
    ...files.map((file) => `:(literal)${file}`),
  ]);
  return entries.flatMap((entry) => {
    const [commit = "", ...trailers] = entry.trim().split("\n");
    return trailers.map((line) => {
      const landedAs = line.replace(/^.*?: */, "");
      return { commit, task: renumbered.get(commit) ?? landedAs, landedAs, reverts: line.startsWith(REVERT_TRAILER) };
    });
  });
}
