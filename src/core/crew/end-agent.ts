import { remove, writeJson } from "#system/files.ts";
import { endTree, sendSignal } from "#system/process-tree.ts";
import { isAlive } from "#system/processes.ts";
import { oneLine, timestamp } from "#system/text.ts";
import { waitFor } from "#system/watch.ts";
import { acknowledge } from "../mail/mailbox.ts";
import type { Project } from "../project/project.ts";
import {
  launchFolder,
  readRun,
  readSeat,
  runFile,
  type SeatRecord,
  seatFolder,
  seatMark,
  worktreeOf,
} from "./seat-record.ts";
import { mendedWorktree } from "./worktree-repair.ts";

/** Longer than the runner gives its agent. */
const RUNNER_GRACE = 10_000;

export function orderFile(project: Project, record: SeatRecord): string {
  return launchFolder(project, record, "order.json");
}

/** Ends all that runs on a seat, and returns once it has. Says whether an agent ran. Needs the crew lock. */
export async function endAgent(project: Project, seat: string, cause = "was stopped"): Promise<boolean> {
  const mark = seatMark(project, seat);
  const record = readSeat(project, seat);
  if (!record) {
    await endTree({ mark });
    return false;
  }
  // A runner announces itself before it takes its order, so one that is not known by now will find none.
  remove(orderFile(project, record));
  acknowledge(project, seat, record.reworkMail ?? []);
  const { runner, child, exit } = readRun(project, record);
  if (exit) return false;
  const running = isAlive(runner) || isAlive(child);
  if (runner && isAlive(runner)) {
    // The runner ends its agent itself, which lets it keep the last output and the usage.
    sendSignal(runner.pid, "SIGTERM");
    const ended = (): true | undefined => (readRun(project, record).exit || !isAlive(runner) ? true : undefined);
    await waitFor(ended, { folders: () => [seatFolder(project, seat)], pollMs: 50, timeoutMs: RUNNER_GRACE });
  }
  const run = readRun(project, record);
  if (run.exit) return running;
  await Promise.all([endTree({ root: runner, mark }), endTree({ root: run.child, mark })]);
  mendedWorktree(project, worktreeOf(project, seat));
  const ending = { code: null, cause: oneLine(cause, 300), output: "", time: timestamp() };
  writeJson(runFile(project, record), { ...run, exit: ending });
  return running;
}
