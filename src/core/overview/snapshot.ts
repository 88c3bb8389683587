import { type Queued, readQueue } from "../crew/queue.ts";
import type { Room } from "../crew/room.ts";
import { readRoom } from "../crew/room-reading.ts";
import { type SeatStatus, seatStatus, seatStatuses } from "../crew/seat-status.ts";
import { findTask, type Ledger } from "../ledger/ledger.ts";
import { latestReview, type Review } from "../ledger/reviews.ts";
import { isOpen, type Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import { listDeferred, type StoredDeferred } from "../mail/deferred.ts";
import { type Message, unreadMail } from "../mail/mailbox.ts";
import { openQuestions } from "../mail/send.ts";
import { isBaseCheckedOut, type Project } from "../project/project.ts";
import { pendingSignIns, type SignIn } from "../project/sign-ins.ts";
import { standbySince } from "../project/standby.ts";
import { type GuestWork, unaskedGuestWork } from "../review/guest-work.ts";
import { currentLedger } from "./current-ledger.ts";
import { type Memory, readMemory } from "./engine-memory.ts";
import { type Presence, presenceOf } from "./engine-state.ts";

/** The project at one moment, read from files alone. */
export interface Snapshot {
  project: Project;
  now: number;
  ledger: Ledger;
  /** Tasks that are neither done nor dropped, in id order. */
  open: Task[];
  /** What workers have stored and nobody has applied yet. */
  stored: StoredDeferred[];
  /** The verdict of each task in review that has one, by its id. */
  reviews: Map<string, Review>;
  /** The tasks in review whose commit may not be run here yet, by id. */
  unasked: Map<string, GuestWork>;
  signIns: SignIn[];
  seats: SeatStatus[];
  pm: SeatStatus;
  room: Room;
  queue: Queued[];
  /** Open questions to the PM or the owner, less those about finished tasks. */
  questions: Message[];
  pmMail: Message[];
  baseCheckedOut: boolean;
  pulse: Presence;
  run: Presence;
  standby: string | null;
  memory: Memory;
}

export function hasStoredReport({ stored }: Pick<Snapshot, "stored">, task: Task): boolean {
  return stored.some((change) => change.kind === "report" && sameId(change.task, task.id));
}

/** `read` lets a caller that watches the tasks folder keep the ledger between snapshots. */
export async function readSnapshot(project: Project, read?: (project: Project) => Promise<Ledger>): Promise<Snapshot> {
  // A report is stored, then clears the old verdict, then sets the status. Read in this order, none is missed.
  const stored = listDeferred(project);
  const ledger = await currentLedger(project, stored, read);
  const open = ledger.tasks.filter(isOpen);
  const reviews = new Map<string, Review>();
  const unasked = new Map<string, GuestWork>();
  for (const task of open) {
    if (task.status !== "review" || hasStoredReport({ stored }, task)) continue;
    const review = latestReview(project, task.id);
    if (review) reviews.set(task.id, review);
    const work = unaskedGuestWork(project, task);
    if (work) unasked.set(task.id, work);
  }
  const seats = seatStatuses(project, ledger);
  const questions = openQuestions(project).filter(({ to, task: id }) => {
    const task = id && findTask(ledger, id);
    return (to === "pm" || to === "owner") && (!task || isOpen(task));
  });
  return {
    ...{ project, now: Date.now(), ledger, open, stored, reviews, unasked, seats, questions },
    signIns: pendingSignIns(project),
    pm: seatStatus(project, ledger, "pm"),
    room: readRoom(project, { ...ledger, tasks: open }, seats, (id) => reviews.get(id)),
    queue: readQueue(project),
    pmMail: unreadMail(project, "pm"),
    baseCheckedOut: await isBaseCheckedOut(project),
    pulse: presenceOf(project, "pulse"),
    run: presenceOf(project, "run"),
    standby: standbySince(project),
    memory: readMemory(project),
  };
}

/** Whether something is there to review, return and resume by itself. */
export function isTended({ pulse, run }: Snapshot): boolean {
  return pulse.running || run.running;
}

export function isQueued({ queue }: Snapshot, task: Task): boolean {
  return queue.some(({ id }) => sameId(id, task.id));
}

export function workerOf({ seats }: Snapshot, task: Task): SeatStatus | undefined {
  return seats.find((seat) => seat.purpose === "work" && sameId(seat.task ?? "", task.id));
}

export function isUp({ state, pid }: SeatStatus): boolean {
  return state === "starting" || (state !== "free" && pid !== null);
}
