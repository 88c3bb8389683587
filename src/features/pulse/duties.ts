import type { Snapshot } from "#core/overview/snapshot.ts";
import type { Status } from "#core/overview/status.ts";
import type { Project } from "#core/project/project.ts";
import { errorMessage } from "#system/problems.ts";
import { HOUR, MINUTE, timerMs } from "#system/time.ts";
import { HOOKS } from "./duty/hooks.ts";
import { PULL_REQUESTS } from "./duty/pull-requests.ts";
import { SCHEDULES } from "./duty/schedules.ts";

export interface DutyContext {
  /** With the config as it is now, and the rights of the PM. Its observer writes to the engine's log. */
  project: Project;
  snapshot: Snapshot;
  status: Status;
  /** Aborted when the engine stops. */
  signal: AbortSignal;
}

/** Periodic work beside the planner's. It is done by the pulse, or by a run while that stands in for one. */
export interface Duty {
  name: string;
  /** A run does it even where there is no pulse. */
  inEveryRun?: boolean;
  /** More folders in which a change calls for a look. */
  folders?(project: Project): string[];
  /**
   * Called after each look at the project, so it must be cheap when nothing is due. It never overlaps itself, and the
   * engine does not wait for it. Gives the time, as from `Date.now`, at which it next wants to be called.
   */
  run(context: DutyContext): Promise<number | undefined>;
}

/** The one place where a duty plugs in. */
export const DUTIES: Duty[] = [HOOKS, SCHEDULES, PULL_REQUESTS];

const AFTER_FAILURE_MS = MINUTE;

/** Calls duties, and keeps each one's failures and slowness from the engine. */
export class Rota {
  readonly #duties: Duty[];
  readonly #ring: () => void;
  readonly #running = new Map<Duty, Promise<void>>();
  /** The latest look that came while a duty was running. */
  readonly #missed = new Map<Duty, DutyContext>();
  readonly #timers = new Map<Duty, NodeJS.Timeout>();
  readonly #failedAt = new Map<Duty, number>();

  /** `ring` asks the engine for a look. */
  constructor(duties: Duty[], ring: () => void) {
    this.#duties = duties;
    this.#ring = ring;
  }

  folders(project: Project): string[] {
    return this.#duties.flatMap((duty) => duty.folders?.(project) ?? []);
  }

  call(context: DutyContext): void {
    for (const duty of this.#duties) if (duty.inEveryRun || context.snapshot.pulse.running) this.#start(duty, context);
  }

  async stop(): Promise<void> {
    // The look that ends a run holds its last needs, so these duties still get theirs.
    for (const duty of this.#missed.keys()) if (!duty.inEveryRun) this.#missed.delete(duty);
    while (this.#running.size > 0) await Promise.all(this.#running.values());
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #start(duty: Duty, context: DutyContext): void {
    if (Date.now() - (this.#failedAt.get(duty) ?? 0) < AFTER_FAILURE_MS) return;
    if (this.#running.has(duty)) this.#missed.set(duty, context);
    else this.#running.set(duty, this.#run(duty, context));
  }

  async #run(duty: Duty, context: DutyContext): Promise<void> {
    const next = await Promise.resolve(context)
      .then((given) => duty.run(given))
      .catch((error) => {
        context.project.observer.notice(`${duty.name} failed: ${errorMessage(error)}`);
        this.#failedAt.set(duty, Date.now());
        return Date.now() + AFTER_FAILURE_MS + 1;
      });
    clearTimeout(this.#timers.get(duty));
    // A later time is met by the engine's own poll, which calls the duty again.
    if (next !== undefined) this.#timers.set(duty, setTimeout(this.#ring, timerMs(Math.min(next - Date.now(), HOUR))));
    this.#running.delete(duty);
    const missed = this.#missed.get(duty);
    if (this.#missed.delete(duty) && missed) this.#start(duty, missed);
  }
}
