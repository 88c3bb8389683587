import { dirname, join } from "node:path";
import { queueFolder } from "../crew/queue.ts";
import { seatFolder, usedSeats } from "../crew/seat-record.ts";
import type { SeatStatus } from "../crew/seat-status.ts";
import { findTask } from "../ledger/ledger.ts";
import { verdictsFolder } from "../ledger/reviews.ts";
import type { Status as TaskStatus } from "../ledger/task.ts";
import { countUnread, mailFolder, mailSeats } from "../mail/mailbox.ts";
import { meetingsFolder } from "../mail/meetings.ts";
import { guestsFolder } from "../project/guests.ts";
import { CONFIG_FILE, PLAYBOOKS_FOLDER, TASKS_FOLDER } from "../project/ledger-paths.ts";
import { baseRef, ledgerPath, type Project, statePath } from "../project/project.ts";
import { signInsFolder } from "../project/sign-ins.ts";
import { type Chore, choresOf, readyTasks, type Wait, waitsOf } from "./chores.ts";
import { type Presence, pulseFolder } from "./engine-state.ts";
import type { Need } from "./need.ts";
import { needsOf } from "./needs.ts";
import { isUp, readSnapshot, type Snapshot } from "./snapshot.ts";

export interface Status {
  project: { name: string; base: string };
  /** The workers' seats, each with the title of its task. */
  seats: (SeatStatus & { title?: string })[];
  pm: SeatStatus;
  pulse: Presence;
  /** A `team run`. While there is one, the pulse leaves the work to it. */
  run: Presence;
  /** When standby began. */
  standby: string | null;
  counts: Record<TaskStatus, number>;
  needs: Need[];
  chores: Chore[];
  waiting: Wait[];
  unread: { pm: number; owner: number };
}

export function statusOf(snapshot: Snapshot, needs: Need[] = needsOf(snapshot)): Status {
  const { project, ledger, pm, pulse, run, standby } = snapshot;
  const counts = { todo: 0, wip: 0, review: 0, done: 0, blocked: 0, dropped: 0 };
  for (const task of ledger.tasks) counts[task.status]++;
  const ready = readyTasks(snapshot);
  return {
    project: { name: project.name, base: project.config.base },
    seats: snapshot.seats.map((seat) => ({ ...seat, title: findTask(ledger, seat.task ?? "")?.title })),
    ...{ pm, pulse, run, standby, counts, needs },
    chores: choresOf(snapshot, ready),
    waiting: waitsOf(snapshot, ready),
    unread: { pm: snapshot.pmMail.length, owner: countUnread(project, "owner") },
  };
}

export async function readStatus(project: Project): Promise<Status> {
  return statusOf(await readSnapshot(project));
}

/** What is worth the owner's attention: their own needs, and the PM's too while no PM will see to them. */
export function ownersNeeds({ needs, pm, standby }: Pick<Status, "needs" | "pm" | "standby">): Need[] {
  return isUp(pm) && !standby ? needs.filter((need) => need.for === "owner") : needs;
}

/** Where any change to the overview shows, but for a process that was killed and the passing of time. */
export function overviewFolders(project: Project): string[] {
  const mailboxes = mailSeats(project).flatMap((seat) =>
    ["", "deferred", "asked", seat === "pm" || seat === "owner" ? "in" : "out"].map((part) =>
      mailFolder(project, seat, part),
    ),
  );
  return [
    ...[TASKS_FOLDER, PLAYBOOKS_FOLDER, dirname(CONFIG_FILE)].map((folder) => ledgerPath(project, folder)),
    ...[project.gitDir, dirname(join(project.commonDir, baseRef(project)))],
    ...["", "seats", "mail", "locks"].map((folder) => statePath(project, folder)),
    ...[verdictsFolder(project), queueFolder(project), pulseFolder(project), meetingsFolder()],
    ...[guestsFolder(project), signInsFolder(project)],
    ...usedSeats(project).map((seat) => seatFolder(project, seat)),
    ...mailboxes,
  ];
}
