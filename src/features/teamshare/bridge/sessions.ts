import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { seatOfTask } from "#core/crew/seat-record.ts";
import { unmetDependencies } from "#core/ledger/dependencies.ts";
import { findTask, readLedger } from "#core/ledger/ledger.ts";
import { latestReview } from "#core/ledger/reviews.ts";
import type { Task } from "#core/ledger/task.ts";
import type { Project } from "#core/project/project.ts";
import { standbySince } from "#core/project/standby.ts";
import { childEnvironment } from "#system/environment.ts";
import { selfCommand } from "#system/self.ts";
import { byTurn } from "../api/shapes.ts";
import type { Settings } from "../settings.ts";
import { type Mirror, readMirrors } from "../sync/mirrors.ts";
import type { Synced } from "../sync/sync.ts";
import { agentState } from "../work/agent-lock.ts";
import { canGoOn } from "../work/next-task.ts";
import { wakesFor } from "./wake.ts";

/** How long a task that got nowhere is left alone, unless something about it changes. */
const REST_MS = 600_000;

interface Candidate {
  project: Project;
  task: Task;
  mirror: Mirror;
}

function fingerprint({ project, task, mirror }: Candidate): string {
  const review = latestReview(project, task.id);
  return JSON.stringify([task.status, review?.verdict, review?.approval, mirror.reply?.to, project.config]);
}

/** Starts `team teamshare run` for one agent's tasks, one at a time. A session finds the key in the store. */
export class Sessions {
  readonly #agentId: string;
  readonly #rested = new Map<string, { fingerprint: string; until: number }>();
  #child: ChildProcess | undefined;
  #last: string | undefined;
  #stopped = false;

  constructor(agentId: string) {
    this.#agentId = agentId;
  }

  /** Gives the task that it started, if any. `onEnd` is called when that session is over. */
  async startNext({ repositories }: Synced, settings: Settings, onEnd: () => void): Promise<Task | undefined> {
    if (this.#child || agentState(this.#agentId).state === "busy") return undefined;
    const candidates = (await Promise.all(repositories.map((home) => this.#candidates(home, settings)))).flat();
    const last = candidates.find(({ mirror }) => mirror.taskId === this.#last);
    if (last) this.#rested.set(last.mirror.taskId, { fingerprint: fingerprint(last), until: Date.now() + REST_MS });
    this.#last = undefined;
    const begun = ({ task }: Candidate): number => Number(task.status !== "todo");
    const rank = ({ task, mirror }: Candidate): Mirror => ({ ...mirror, priority: task.priority });
    const [next] = candidates
      .filter((candidate) => !this.#rests(candidate))
      .sort((a, b) => begun(b) - begun(a) || byTurn(rank(a), rank(b)));
    if (!next || this.#stopped) return undefined;
    const [program, ...args] = selfCommand("teamshare", "run", "--agent", this.#agentId, "--task", next.mirror.taskId);
    this.#last = next.mirror.taskId;
    this.#child = spawn(program, args, { env: childEnvironment(), stdio: ["ignore", "inherit", "inherit"] });
    const ended = (): void => {
      this.#child = undefined;
      onEnd();
    };
    void once(this.#child, "exit").then(ended, ended);
    return next.task;
  }

  /** Its worker goes on, and the next session takes the task up again. */
  async stop(): Promise<void> {
    this.#stopped = true;
    if (this.#child?.kill()) await once(this.#child, "exit");
  }

  #rests(candidate: Candidate): boolean {
    const rest = this.#rested.get(candidate.mirror.taskId);
    return rest !== undefined && Date.now() < rest.until && rest.fingerprint === fingerprint(candidate);
  }

  async #candidates({ project, projectIds }: Synced["repositories"][number], settings: Settings): Promise<Candidate[]> {
    if (standbySince(project)) return [];
    const ledger = await readLedger(project);
    return Object.values(readMirrors(project)).flatMap((mirror) => {
      const task = findTask(ledger, mirror.id);
      if (!task || mirror.gone || mirror.agentId !== this.#agentId || !projectIds.includes(mirror.projectId)) return [];
      const held =
        task.status === "todo"
          ? !wakesFor(settings, task.priority) || unmetDependencies(ledger, task).length > 0
          : task.status === "wip" && seatOfTask(project, task.id)?.stopped;
      return !held && canGoOn(project, task, mirror) ? [{ project, task, mirror }] : [];
    });
  }
}
