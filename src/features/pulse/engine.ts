import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { readRun, readSeat, usedSeats } from "#core/crew/seat-record.ts";
import { type Memory, readMemory, writeMemory } from "#core/overview/engine-memory.ts";
import { engineLock } from "#core/overview/engine-state.ts";
import { overviewFolders } from "#core/overview/status.ts";
import { WatchedLedger } from "#core/overview/watched-ledger.ts";
import { type Project, reopenProject } from "#core/project/project.ts";
import { AUTOMATION } from "#core/project/seats.ts";
import { lockHolder } from "#system/lock.ts";
import { errorMessage, problemText, refuse } from "#system/problems.ts";
import { mayBeAlive, type ProcessId } from "#system/processes.ts";
import { MINUTE, timerMs } from "#system/time.ts";
import { Alarm } from "./alarm.ts";
import { withCauses } from "./causes.ts";
import { DUTIES, Rota } from "./duties.ts";
import type { EngineEvent, News } from "./events.ts";
import { engineMark, Job } from "./job.ts";
import { type Brief, type Look, Lookout } from "./look.ts";
import { sendMail } from "./messages.ts";
import { newsBetween } from "./news.ts";
import { afterOutcome, afterStart } from "./plan/memory.ts";
import { isCrew, isMail, isSlow, type State, type Work } from "./plan/state.ts";
import { wakeText } from "./pm-work.ts";
import { landingProcess } from "./read-state.ts";

export interface EngineOptions extends Brief {
  signal?: AbortSignal;
  onEvent?: (event: EngineEvent) => void;
  /** Sees each look before it is acted on, with the jobs that run. True ends the engine. */
  isOver(look: Look, jobs: Job[]): boolean | "look-again";
  /** Called where the project cannot be read, with how long that has been so. It may throw. */
  onTrouble?(error: unknown, forMs: number): void;
  /** More that calls for a look when it changes. */
  sense?(): string;
}

/** How often the engine checks cheaply for what no watch shows, and how often it looks and reads every task whatever happens. */
const PACE = {
  pulse: { senseMs: 4000, pollMs: MINUTE, ledgerMs: MINUTE },
  run: { senseMs: 250, pollMs: 1000, ledgerMs: 5000 },
};
const TROUBLE_RETRY_MS = { pulse: MINUTE, run: 250 };

/** Those whose death would leave work undone, and change no file. */
function processesToWatch(project: Project): ProcessId[] {
  const runners = usedSeats(project).map((seat) => {
    const record = readSeat(project, seat);
    const run = record && readRun(project, record);
    return run?.exit ? undefined : (run?.runner ?? record?.launcher);
  });
  return [...runners, landingProcess(project)].filter((id) => id !== undefined);
}

/** The loop that applies the planner's decisions. Its caller holds the engine lock. */
export class Engine {
  readonly #options: EngineOptions;
  readonly #lookout: Lookout;
  readonly #ledger: WatchedLedger;
  readonly #alarm: Alarm;
  readonly #rota: Rota;
  readonly #stopping = new AbortController();
  #project: Project;
  #jobs: Job[] = [];
  /** Outcomes are taken in only between looks, so that no look is older than what the memory says. */
  #lessons: ((memory: Memory) => Memory)[] = [];
  #watched: ProcessId[] = [];
  #last: Look | undefined;
  #trouble: { since: number; message: string } | undefined;

  constructor(project: Project, options: EngineOptions) {
    const notice = (text: string): void => this.#emit({ kind: "notice", text });
    this.#project = { ...project, actor: AUTOMATION, observer: { notice, step: () => () => {} } };
    this.#options = options;
    this.#ledger = new WatchedLedger(PACE[options.mode].ledgerMs, () => this.#alarm.ring());
    this.#lookout = new Lookout(options, this.#ledger.read);
    this.#rota = new Rota(DUTIES, () => this.#alarm.ring());
    this.#alarm = new Alarm({
      ...PACE[options.mode],
      folders: () => [...overviewFolders(this.#project), ...this.#rota.folders(this.#project)],
      onShortage: (problem) => notice(problemText(problem)),
      sense: () => `${this.#watched.map(mayBeAlive)} ${options.sense?.()}`,
    });
  }

  /** Gives the last look, once the engine is over or aborted and its jobs have ended. */
  async run(): Promise<Look | undefined> {
    const { signal } = this.#options;
    signal?.addEventListener("abort", this.#alarm.ring);
    try {
      while (!signal?.aborted) {
        this.#requireHome();
        this.#alarm.reset();
        const began = Date.now();
        const wakeAt = await this.#turn().catch((error) => this.#noteTrouble(error));
        if (wakeAt === undefined) break;
        const rested = Date.now() + Math.min((Date.now() - began) * 3, this.#jobs.length > 0 ? 1000 : 100);
        await this.#alarm.sleep(wakeAt);
        // However many files change, most of the time is left to the work itself, until a job has ended.
        if (Date.now() < rested) {
          await Promise.race([
            delay(timerMs(rested - Date.now()), null, { ref: false }),
            ...this.#jobs.map(({ ended }) => ended),
          ]);
        }
      }
      return this.#last;
    } finally {
      signal?.removeEventListener("abort", this.#alarm.ring);
      this.#stopping.abort();
      this.#alarm.stop();
      this.#ledger.stop();
      await Promise.all([this.#rota.stop(), ...this.#jobs.map((job) => job.stop())]);
    }
  }

  #emit(news: News): void {
    this.#options.onEvent?.({ ...news, time: new Date().toISOString() });
  }

  /** Reading on would make a deleted state folder again. */
  #requireHome(): void {
    const project = this.#project;
    if (existsSync(project.gitDir) && lockHolder(engineLock(project, "engine"))?.pid === process.pid) return;
    refuse("no-project", "The project or its state folder has been moved or deleted.", "Start again there: team up");
  }

  #noteTrouble(error: unknown): number {
    const message = errorMessage(error);
    if (message !== this.#trouble?.message) this.#emit({ kind: "notice", text: `Waiting: ${message}` });
    this.#trouble = { since: this.#trouble?.since ?? Date.now(), message };
    this.#options.onTrouble?.(error, Date.now() - this.#trouble.since);
    return Date.now() + TROUBLE_RETRY_MS[this.#options.mode];
  }

  /** Looks, plans and acts. Gives the time of the next turn, or nothing when there is none. */
  async #turn(): Promise<number | undefined> {
    const project = await reopenProject(this.#project);
    this.#project = project;
    if (this.#last && this.#lessons.length > 0) {
      const memory = this.#lessons.reduce((known, learn) => learn(known), readMemory(project));
      writeMemory(project, withCauses(this.#last.snapshot, memory));
      this.#lessons = [];
    }
    this.#jobs = this.#jobs.filter(({ actions }) => actions.length > 0);
    const busy = this.#jobs.flatMap(({ actions }) => actions);
    const look = await this.#lookout.look(project, busy);
    for (const news of newsBetween(this.#last, look)) this.#emit(news);
    this.#last = look;
    this.#trouble = undefined;
    this.#watched = processesToWatch(project);
    const over = this.#options.isOver(look, this.#jobs);
    if (over === true || this.#options.signal?.aborted) return undefined;
    await this.#act(look);
    this.#rota.call({ project, snapshot: look.snapshot, status: look.status, signal: this.#stopping.signal });
    const sentMail = look.plan.actions.some(isMail);
    return over || sentMail ? 0 : (look.plan.wakeAt ?? Number.POSITIVE_INFINITY);
  }

  async #act({ snapshot, state, pmWork, plan: { actions } }: Look): Promise<void> {
    const memory = actions.reduce((known, action) => afterStart(known, state, action), state.memory);
    if (JSON.stringify(memory) !== JSON.stringify(snapshot.memory)) writeMemory(this.#project, memory);
    for (const action of actions.filter(isSlow)) this.#startJob([action], state);
    if (actions.some(isCrew)) this.#startJob(actions.filter(isCrew), state);
    for (const action of actions.filter(isMail)) {
      const news = await sendMail(this.#project, action, wakeText(pmWork));
      if (news) this.#emit(news);
    }
  }

  #startJob(actions: Work[], planned: State): void {
    const job = new Job(this.#project, engineMark(this.#project, this.#options.mode), actions, {
      onNews: (news) => this.#emit(news),
      onOutcome: (action, outcome) =>
        this.#lessons.push((memory) => afterOutcome(memory, planned, action, outcome, Date.now())),
      onChange: this.#alarm.ring,
    });
    this.#jobs.push(job);
  }
}
