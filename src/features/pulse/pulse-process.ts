import { appendFileSync, renameSync, statSync } from "node:fs";
import { engineLock, presenceOf } from "#core/overview/engine-state.ts";
import { registerProcess } from "#core/project/processes.ts";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { ifPresent } from "#system/files.ts";
import { lockHolder, type Release, tryLock } from "#system/lock.ts";
import { errorMessage } from "#system/problems.ts";
import { thisProcess } from "#system/processes.ts";
import { packagePath } from "#system/self.ts";
import { stampAt, stampOf } from "#system/stat-cache.ts";
import { oneLine, timestamp } from "#system/text.ts";
import { waitFor } from "#system/watch.ts";

import { Engine } from "./engine.ts";
import { engineMark } from "./job.ts";
import { pulseLog, spawnPulse } from "./pulse.ts";

const LARGEST_LOG = 1024 * 1024;

/** An install is taken to be complete once its last file is this old. */
const INSTALL_MS = 1000;

function log(project: Project, text: string): void {
  const file = pulseLog(project);
  try {
    if ((ifPresent(() => statSync(file).size) ?? 0) > LARGEST_LOG) renameSync(file, `${file}.1`);
    appendFileSync(file, `${timestamp()} ${oneLine(text)}\n`);
  } catch {
    // A full disk must not end the pulse, which has to go on once there is space again.
  }
}

/** Gives a function that says whether the installed program is now another. */
function watchProgram(): () => boolean {
  const file = packagePath("dist", "cli.cjs");
  const first = stampAt(file);
  return () => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats !== undefined && stampOf(stats) !== first && Date.now() - stats.ctimeMs > INSTALL_MS;
  };
}

/** Runs the engine whenever no `team run` wants it, until the pulse is stopped or its program is replaced. */
async function beat(project: Project, signal: AbortSignal): Promise<void> {
  const isReplaced = watchProgram();
  const hasHome = (): boolean => lockHolder(engineLock(project, "pulse"))?.pid === process.pid;
  const turn = (): Release | null | undefined => {
    if (!hasHome() || isReplaced()) return null;
    return presenceOf(project, "run").running ? undefined : tryLock(engineLock(project, "engine"));
  };
  for (;;) {
    const release = await waitFor(turn, { pollMs: 500, signal });
    if (!release) return;
    const engine = new Engine(project, {
      mode: "pulse",
      signal,
      onEvent: ({ text, kind }) => log(project, kind === "need" ? `Needs a person: ${text}` : text),
      isOver: ({ snapshot }, jobs) => snapshot.run.running || (jobs.length === 0 && isReplaced()),
      // The old program may be unable to read the project, or to load the rest of itself.
      onTrouble: (error) => {
        if (isReplaced()) throw error;
      },
      sense: () => String(isReplaced()),
    });
    try {
      await engine.run();
    } catch (error) {
      if (!isReplaced()) throw error;
    } finally {
      release();
    }
    if (presenceOf(project, "run").running) log(project, "A team run has taken over, until it ends.");
  }
}

/** The whole life of the pulse. */
export async function runPulse(project: Project, signal: AbortSignal): Promise<void> {
  authorize(project, "dispatch");
  for (;;) {
    const release = tryLock(engineLock(project, "pulse"));
    if (!release) return;
    const unregister = registerProcess(project, { root: thisProcess(), mark: engineMark(project, "pulse") });
    log(project, `The pulse has started, as process ${process.pid}.`);
    try {
      await beat(project, signal);
      if (signal.aborted || lockHolder(engineLock(project, "pulse"))?.pid !== process.pid) {
        log(project, "The pulse has stopped.");
        unregister();
        return;
      }
    } finally {
      release();
    }
    // The registration stays, since its mark is that of the successor too.
    log(project, "The program has changed, so the pulse starts again.");
    try {
      await spawnPulse(project);
      return;
    } catch (error) {
      log(project, `It goes on with the old program. ${errorMessage(error)}`);
    }
  }
}
