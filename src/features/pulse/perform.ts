import type { Placed } from "#core/crew/place-work.ts";
import { queuedEntry, stillWaits } from "#core/crew/queue.ts";
import { readRun, readSeat, seatOfTask, withCrewLock } from "#core/crew/seat-record.ts";
import { causeOfDeath, type SeatStatus, seatStatus } from "#core/crew/seat-status.ts";
import { settle } from "#core/crew/settle.ts";
import { readWork } from "#core/crew/work-record.ts";
import { LANDING_LOCK } from "#core/ledger/journal.ts";
import { findTask, readLedger, readTask } from "#core/ledger/ledger.ts";
import { latestReview, type Review, verdictLabel, whyLanded } from "#core/ledger/reviews.ts";
import type { Task } from "#core/ledger/task.ts";
import { writeLedger } from "#core/ledger/write.ts";
import { listDeferred } from "#core/mail/deferred.ts";
import { lockPath, type Project } from "#core/project/project.ts";
import { tryLock } from "#system/lock.ts";
import { count, oneLine } from "#system/text.ts";
import type { News } from "./events.ts";
import type { Outcome } from "./plan/memory.ts";
import type { Work } from "./plan/state.ts";

// Each action goes through the function that its command calls, and that function checks again under its lock.

export type Tell = (news: News) => void;

function tellPlaced(tell: Tell, kind: News["kind"], placed: Placed, words: string): Outcome {
  const { id } = placed.task;
  if ("waiting" in placed) tell({ kind: "queued", task: id, text: `${id} ${words} a seat once there is room.` });
  else tell({ kind, task: id, seat: placed.seat.name, text: `${id} ${words} ${placed.seat.name}.` });
  return { progress: true };
}

function tellVerdict(tell: Tell, review: Review): void {
  const { task, verdict, summary } = review;
  tell({ kind: "verdict", task, verdict, text: `${task} is ${verdictLabel(review)}: ${summary}` });
}

async function unqueue(project: Project, id: string, tell: Tell): Promise<Outcome> {
  const { placeWork } = await import("#core/crew/place-work.ts");
  return withCrewLock(project, async () => {
    const ledger = await readLedger(project);
    const [entry, task] = [queuedEntry(project, id), findTask(ledger, id)];
    if (!entry || !stillWaits(entry, task)) return { progress: true };
    const placed = await placeWork(project, ledger, task, { seat: entry.seat, model: entry.model }, true);
    return "waiting" in placed ? {} : tellPlaced(tell, "started", placed, "had its turn, and went to");
  });
}

async function resumeWorker(project: Project, id: string, tell: Tell): Promise<Outcome> {
  const record = seatOfTask(project, id);
  if (record?.stopped === "stop") return {};
  const exit = record && readRun(project, record).exit;
  const cause = record && !record.stopped && !exit?.failedSetup && (exit?.cause ?? "was killed");
  const { resumed, problems } = await (await import("#core/crew/resume.ts")).resume(project, id);
  const placed = resumed.find(({ task }) => task.id === id);
  const words = cause ? `lost its worker (${cause.replace(/\.$/, "")}), and goes on with` : "goes on with";
  return placed ? tellPlaced(tell, "resumed", placed, words) : { problems };
}

/** Undefined once the task has moved on. */
function whyBlocked(project: Project, task: Task, seat: SeatStatus | undefined): string | undefined {
  if (seat)
    return seat.state === "dead" && seat.task === task.id ? `Its worker keeps dying: ${causeOfDeath(seat)}` : undefined;
  const review = task.status === "review" ? latestReview(project, task.id) : undefined;
  if (review?.verdict !== "FAIL") return undefined;
  const rounds = count(readWork(project, task.id).rounds.length, "round");
  return `Still ${verdictLabel(review)} after ${rounds} of rework: ${review.summary}`;
}

/** It tells nothing, since a blocked task is a need. */
async function block(project: Project, id: string, seat: string | undefined): Promise<Outcome> {
  const { projectRedactor } = await import("#core/project/local-files.ts");
  const blocked = await withCrewLock(project, () =>
    writeLedger(project, (writer) => {
      const task = findTask(writer.ledger, id);
      const why = task && whyBlocked(project, task, seat ? seatStatus(project, writer.ledger, seat) : undefined);
      return why && writer.patch(id, { status: "blocked", reason: oneLine(projectRedactor(project)(why), 300) });
    }),
  );
  if (!blocked) return {};
  await (await import("#core/crew/release.ts")).releaseSeat(project, id);
  return { progress: true };
}

async function merge(project: Project, ids: string[], tell: Tell): Promise<Outcome> {
  const outcome = await (await import("#core/landing/merge.ts")).mergeTasks(project, ids);
  for (const review of outcome.rejected) tellVerdict(tell, review);
  for (const { id, commit, review } of outcome.landed) {
    const place = commit ? ` on ${project.config.base} as ${commit.slice(0, 12)}` : "";
    tell({ kind: "landed", task: id, text: `${id} landed${place}. ${review ? whyLanded(review) : ""}`.trim() });
  }
  for (const { id, url, opened } of outcome.pullRequests) {
    if (opened) tell({ kind: "pull-request", task: id, text: `${id} has its pull request: ${url}` });
  }
  return { problems: outcome.skipped };
}

async function startPm(project: Project, tell: Tell): Promise<Outcome> {
  const record = readSeat(project, "pm");
  if (!record || record.stopped) return { progress: true };
  const hadLeft = readRun(project, record).exit?.code === 0;
  const { pm } = await (await import("#core/crew/resume.ts")).resume(project, "pm");
  if (pm) tell({ kind: "resumed", seat: "pm", text: `The PM was started again${hadLeft ? ", for its mail" : ""}.` });
  return { progress: hadLeft || !pm };
}

/** A merge that is under way does this itself, and is not waited for. */
async function tidyUp(project: Project): Promise<void> {
  const release = tryLock(lockPath(project, LANDING_LOCK));
  if (release) await (await import("#core/landing/after-landing.ts")).tidyExpected(project).finally(release);
}

export async function perform(project: Project, action: Work, tell: Tell): Promise<Outcome> {
  await settle(project);
  switch (action.kind) {
    case "settle":
      // What is still stored could not be applied, and this says why.
      if (listDeferred(project).length > 0) await (await import("#core/mail/deferred-apply.ts")).applyStored(project);
      await tidyUp(project);
      return {};
    case "dispatch": {
      const { task: id, seat } = action;
      const task = await readTask(project, id);
      // Dispatch would take up a task that someone has just blocked, and overrule the seat that a brief names.
      if (task.status !== "todo") return {};
      const { dispatch } = await import("#core/crew/dispatch.ts");
      return tellPlaced(
        tell,
        "started",
        await dispatch(project, { id, seat: task.agent ? undefined : seat }),
        "went to",
      );
    }
    case "unqueue":
      return unqueue(project, action.task, tell);
    case "unblock": {
      const placed = await (await import("#core/crew/rework.ts")).returnIfAnswered(project, action.task);
      return placed ? tellPlaced(tell, "resumed", placed, "has its answer, and goes on with") : { progress: true };
    }
    case "rework": {
      const placed = await (await import("#core/crew/rework.ts")).rework(project, { id: action.task, automatic: true });
      return tellPlaced(
        tell,
        "sent-back",
        placed,
        `goes back (${placed.round} of ${count(project.config.limits.rework, "round")} used) to`,
      );
    }
    case "release":
      await (await import("#core/crew/release.ts")).releaseSeat(project, action.task);
      return {};
    case "resume":
      return resumeWorker(project, action.task, tell);
    case "block":
      return block(project, action.task, action.seat);
    case "start-pm":
      return startPm(project, tell);
    case "review":
      tellVerdict(tell, await (await import("#core/review/review.ts")).reviewTask(project, action.task));
      return {};
    case "merge":
      return merge(project, action.tasks, tell);
    case "judge": {
      const { readChange, readingText } = await import("./reading.ts");
      const reading = await readChange(project, action.task, action.seat, { automatic: true });
      tell({ kind: "read", task: action.task, seat: action.seat, text: readingText(action.task, reading) });
      return { progress: true };
    }
  }
}
