import { findRoom, occupy, type Placement, type Room, type Want } from "#core/crew/room.ts";
import { attemptKey, notBefore } from "./memory.ts";
import { type Action, isCrew, type State, type TaskState, tasksOf } from "./state.ts";

/** A plan as it grows. */
export class Draft {
  readonly state: State;
  readonly actions: Action[] = [];
  /** Tasks that will get further without a person. */
  readonly moving: Set<string>;
  /** Tasks that only lack room. */
  readonly crowdedOut = new Set<string>();
  wakeAt: number | undefined;
  readonly #taken: Set<string>;
  readonly #crewIsBusy: boolean;
  #room: Room;

  constructor(state: State) {
    const { room, memory, configStamp, busy } = state;
    // A seat that is about to be tried again counts as moving, since tasks may wait for it.
    const isSound = (seat: string): boolean =>
      this.isDue(notBefore(memory, attemptKey("seat", seat), String(configStamp)), attemptKey("seat", seat));
    this.state = state;
    this.#taken = new Set(busy.flatMap(tasksOf));
    this.moving = new Set(this.#taken);
    this.#crewIsBusy = busy.some(isCrew);
    this.#room = { ...room, seats: room.seats.filter(({ name, task }) => task || isSound(name)) };
  }

  /** Whether no action, begun or planned, is about this task. */
  isFree({ id }: TaskState): boolean {
    return !this.#taken.has(id);
  }

  /** Whether that time has come. If it has not, the plan asks to be made again then. */
  isDue(time: number, task?: string | null): boolean {
    if (time <= this.state.now) return true;
    if (time === Number.POSITIVE_INFINITY) return false;
    this.wakeAt = Math.min(this.wakeAt ?? time, time);
    if (task) this.moving.add(task);
    return false;
  }

  mayTry(kind: Action["kind"], task: TaskState): boolean {
    return (
      this.isFree(task) && this.isDue(notBefore(this.state.memory, attemptKey(kind, task.id), task.stamp), task.id)
    );
  }

  /** Whether this engine has tried it since the task was last reported. */
  hasTried(kind: Action["kind"], { id }: TaskState): boolean {
    return attemptKey(kind, id) in this.state.memory.attempts;
  }

  hasGivenUp(kind: Action["kind"], { id, stamp }: TaskState): boolean {
    return notBefore(this.state.memory, attemptKey(kind, id), stamp) === Number.POSITIVE_INFINITY;
  }

  /** While crew actions run, the room is not as it was read, so further ones wait for the next plan. */
  add(action: Action): void {
    for (const id of tasksOf(action)) {
      this.#taken.add(id);
      this.moving.add(id);
    }
    if (!isCrew(action) || !this.#crewIsBusy) this.actions.push(action);
  }

  count(kind: Action["kind"]): number {
    return [...this.state.busy, ...this.actions].filter((action) => action.kind === kind).length;
  }

  /** Takes a place for it, if there is one. */
  place(want: Want): Placement {
    const placement = findRoom(this.state.config, this.#room, want);
    if (placement.place) this.#room = occupy(this.#room, want, placement.place);
    return placement;
  }

  get hasFreeSeat(): boolean {
    return this.#room.seats.some(({ task }) => !task);
  }
}
