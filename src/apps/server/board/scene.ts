import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { readLedger } from "#core/ledger/ledger.ts";
import { mailFolder, mailSeats } from "#core/mail/mailbox.ts";
import { configStamp } from "#core/overview/engine-memory.ts";
import { readSnapshot, type Snapshot } from "#core/overview/snapshot.ts";
import { overviewFolders } from "#core/overview/status.ts";
import { WatchedLedger } from "#core/overview/watched-ledger.ts";
import { guestsFolder } from "#core/project/guests.ts";
import { DOCS_FOLDER, REPORTS_FOLDER, REVIEWS_FOLDER, THREADS_FOLDER } from "#core/project/ledger-paths.ts";
import { baseRef, ledgerPath, type Project, reopenProject, statePath } from "#core/project/project.ts";
import { type RunningCommand, runningCommands, runningFolder } from "#core/review/running-commands.ts";
import { type Problem, problemsOf } from "#system/problems.ts";
import { stampOf } from "#system/stat-cache.ts";
import { watchFolders } from "#system/watch.ts";
import { connectionsFolder } from "../../hub/connections/store.ts";
import { presenceFolder } from "../../hub/presence.ts";

/** All that the views of one project are worked out from. */
export interface Scene extends Snapshot {
  running: RunningCommand[];
  configProblems: Problem[];
}

/** For what changes no file: a process that was killed, and the passing of time. */
const POLL_MS = 2000;
/** Reading the ledger looks at every brief, so its own poll is slow. */
const LEDGER_POLL_MS = 30_000;

export async function readScene(project: Project, read?: typeof readLedger): Promise<Scene> {
  return { ...(await readSnapshot(project, read)), running: runningCommands(project), configProblems: [] };
}

function stampsOf(...paths: string[]): string {
  return paths
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((stats) => stats && stampOf(stats))
    .join();
}

/** Says when a project may have changed, and reads again only what has. It starts no process. */
export class SceneWatch {
  #project: Project;
  #projectStamp = "";
  #configProblems: Problem[] = [];
  #scene?: Promise<Scene>;
  readonly #ledger: WatchedLedger;
  readonly #stopWatch: () => void;
  readonly #changed: () => void;

  constructor(project: Project, onChange: () => void) {
    this.#project = project;
    this.#changed = () => {
      this.#scene = undefined;
      onChange();
    };
    this.#ledger = new WatchedLedger(LEDGER_POLL_MS, this.#changed);
    this.#stopWatch = watchFolders({ folders: () => this.#folders(), pollMs: POLL_MS }, this.#changed);
  }

  scene(): Promise<Scene> {
    this.#scene ??= this.#read();
    return this.#scene;
  }

  stop(): void {
    this.#stopWatch();
    this.#ledger.stop();
  }

  #folders(): string[] {
    const project = this.#project;
    const ledger = [dirname(DOCS_FOLDER), DOCS_FOLDER, REPORTS_FOLDER, REVIEWS_FOLDER, THREADS_FOLDER];
    try {
      return [
        ...overviewFolders(project),
        ...ledger.map((folder) => ledgerPath(project, folder)),
        ...mailSeats(project).flatMap((seat) =>
          ["in", "out", "context"].map((part) => mailFolder(project, seat, part)),
        ),
        ...[
          runningFolder(project),
          guestsFolder(project),
          presenceFolder(project),
          connectionsFolder(project),
          statePath(project, "hub"),
          statePath(project, "hub", "tunnel"),
        ],
        ...runningCommands(project).map(({ log }) => dirname(log)),
      ];
    } catch {
      // Reading the scene meets the same fault, and shows it.
      return [];
    }
  }

  async #read(): Promise<Scene> {
    const { gitDir, commonDir } = this.#project;
    const stamp = configStamp(this.#project) + stampsOf(join(gitDir, "HEAD"), join(commonDir, baseRef(this.#project)));
    // With the base not checked out, opening a project runs git.
    if (stamp !== this.#projectStamp) {
      try {
        this.#project = await reopenProject(this.#project);
        this.#configProblems = [];
      } catch (error) {
        this.#configProblems = problemsOf(error);
      }
      this.#projectStamp = stamp;
    }
    return { ...(await readScene(this.#project, this.#ledger.read)), configProblems: this.#configProblems };
  }
}
