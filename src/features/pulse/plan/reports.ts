import { readerWant } from "#core/crew/room.ts";
import { sameId } from "#core/ledger/task-id.ts";
import type { Draft } from "./draft.ts";
import type { TaskState, VerdictState } from "./state.ts";

// What becomes of tasks in review.

/** Whether a verdict that is there has to be given again before anything is done about it. */
function isDoubtful(draft: Draft, task: TaskState, { verdict, outdated, baseMoved }: VerdictState): boolean {
  if (outdated) return true;
  const inherited = !draft.hasTried("review", task) && !draft.hasTried("merge", task);
  // Whoever starts a run may just have installed what was missing.
  if (verdict === "ERROR") return baseMoved || (inherited && task.driven);
  // A failure of our own goes straight back, or a busy base would keep it in review for ever.
  return verdict === "FAIL" && baseMoved && inherited;
}

function actOnVerdict(draft: Draft, task: TaskState, { verdict, mayLand, roundLeft, reviewer }: VerdictState): void {
  const { id } = task;
  if (verdict === "FAIL" && task.agent !== "none") {
    if (!roundLeft && draft.mayTry("block", task)) draft.add({ kind: "block", task: id });
    if (roundLeft && draft.mayTry("rework", task)) {
      if (task.want) draft.place(task.want);
      draft.add({ kind: "rework", task: id });
    }
  } else if (verdict === "HOLD" && !mayLand && reviewer && draft.mayTry("judge", task)) {
    if (draft.place(readerWant(id, reviewer)).place) draft.add({ kind: "judge", task: id, seat: reviewer });
    else draft.crowdedOut.add(id);
  }
}

/** A merge reviews what has no verdict, so one run of the gates serves all that is waiting. */
function planMerge(draft: Draft, reported: TaskState[]): void {
  let batch = reported.filter((task) => {
    const { verdict } = task;
    if (!task.driven || (verdict && (!verdict.mayLand || verdict.outdated))) return false;
    // The forge is asked once whether it has merged.
    return !(verdict?.pullRequest && draft.hasTried("merge", task)) && draft.mayTry("merge", task);
  });
  for (let size = -1; size !== batch.length; ) {
    size = batch.length;
    batch = batch.filter(({ unmet }, _, all) => unmet.every((id) => all.some((other) => sameId(other.id, id))));
  }
  if (batch.length > 0 && draft.count("merge") === 0) draft.add({ kind: "merge", tasks: batch.map(({ id }) => id) });
  else for (const { id } of batch) draft.moving.add(id);
}

function planReviews(draft: Draft, tasks: TaskState[], slots: number): void {
  for (const task of tasks.filter((waiting) => draft.mayTry("review", waiting))) {
    if (draft.count("review") < slots) draft.add({ kind: "review", task: task.id });
    else draft.moving.add(task.id);
  }
}

function planReaders(draft: Draft): void {
  const { tasks, busy } = draft.state;
  for (const action of busy) if (action.kind === "judge") draft.place(readerWant(action.task, action.seat));
  for (const task of tasks) {
    const { reader, id } = task;
    if (reader?.orphan && draft.mayTry("judge", task)) draft.add({ kind: "judge", task: id, seat: reader.seat });
  }
}

export function planReports(draft: Draft): void {
  const { tasks, config, agents } = draft.state;
  planReaders(draft);
  const delivered = tasks.filter(({ status, unapplied, reader }) => status === "review" && !unapplied && !reader);
  const reported = delivered.filter(({ reportOnly, unasked }) => !reportOnly && !unasked);
  const doubtful = reported.filter((task) => task.verdict && isDoubtful(draft, task, task.verdict));
  const unjudged = reported.filter(({ verdict }) => !verdict);
  const willNotMerge = (task: TaskState): boolean =>
    !task.driven || task.unmet.length > 0 || draft.hasGivenUp("merge", task);

  planMerge(draft, reported);
  planReviews(draft, [...doubtful, ...unjudged.filter(willNotMerge)], config.limits.gates);
  // Reports that came too late for a merge use any gate slots that it leaves free.
  if (draft.count("merge") > 0) planReviews(draft, unjudged, config.limits.gates - 1);
  for (const task of reported) if (task.verdict && !doubtful.includes(task)) actOnVerdict(draft, task, task.verdict);

  for (const task of delivered) {
    const isStuck = task.verdict ? task.verdict.verdict === "ERROR" : draft.hasGivenUp("review", task);
    const isParked = isStuck || task.reportOnly;
    const hasSeat = agents.some((agent) => agent.purpose === "work" && agent.task === task.id);
    // Its worker can do nothing about it, and other work can use the seat.
    if (isParked && hasSeat && draft.mayTry("release", task)) draft.add({ kind: "release", task: task.id });
  }
}
