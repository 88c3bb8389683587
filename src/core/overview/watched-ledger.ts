import { statSync } from "node:fs";
import { isSettled, stampOf } from "#system/stat-cache.ts";
import { watchFolders } from "#system/watch.ts";
import { type Ledger, readLedger } from "../ledger/ledger.ts";
import { TASKS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project } from "../project/project.ts";

/** For a process that looks again and again: the tasks are read anew only after a change in their folder. */
export class WatchedLedger {
  readonly #onChange: () => void;
  readonly #pollMs: number;
  #kept?: { stamp: number; reading: Promise<Ledger> };
  #watch?: { folder: string; stop: () => void };
  #stopped = false;

  /** Only an edit in place, with no watch to see it, waits for the poll. */
  constructor(pollMs: number, onChange = (): void => {}) {
    this.#pollMs = pollMs;
    this.#onChange = onChange;
  }

  readonly read = (project: Project): Promise<Ledger> => {
    const path = ledgerPath(project, TASKS_FOLDER);
    const stats = statSync(path, { throwIfNoEntry: false });
    this.#follow(path, [path, stats?.ino, stats?.birthtimeMs].join());
    // Our writes and git's change the folder's own stamp, so they show before any watch has told of them.
    const stamp = stats && isSettled(stats) ? stampOf(stats) : Number.NaN;
    if (this.#kept?.stamp === stamp) return this.#kept.reading;
    const reading = readLedger(project);
    this.#kept = { stamp, reading };
    reading.catch(() => (this.#kept = undefined));
    return reading;
  };

  stop(): void {
    this.#stopped = true;
    this.#watch?.stop();
  }

  /** The folder comes with the first task, and git may replace it. */
  #follow(path: string, folder: string): void {
    if (this.#stopped || this.#watch?.folder === folder) return;
    this.#watch?.stop();
    const stop = watchFolders({ folders: () => [path], pollMs: this.#pollMs }, () => {
      this.#kept = undefined;
      this.#onChange();
    });
    this.#watch = { folder, stop };
  }
}
