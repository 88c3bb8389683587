import { readBrief } from "#core/ledger/brief.ts";
import { verdictLabel } from "#core/ledger/reviews.ts";
import { endingOf } from "#core/ledger/task.ts";
import type { EngineEvent } from "#features/pulse/events.ts";
import type { Synced } from "#features/teamshare/sync/sync.ts";
import type { QueueEntry } from "#features/teamshare/work/build.ts";
import type { Worked } from "#features/teamshare/work/run-task.ts";
import { count, some } from "#system/text.ts";
import {
  type Answer,
  changed,
  columns,
  formatProblem,
  formatWarning,
  next,
  paint,
  unchanged,
  writeLine,
} from "../output.ts";
import { eventLine } from "../run-text.ts";

export function onEvent(event: EngineEvent): void {
  writeLine(process.stderr, eventLine(event));
}

function waitingLine(waiting: number): string[] {
  return waiting > 0 ? [next(`TeamShare still lacks ${count(waiting, "update")}. Send them: team teamshare pull`)] : [];
}

export function syncedAnswer({ repositories, unlinked, problems }: Synced): Answer {
  const lines = repositories.flatMap(({ project, created, updated, stopped, sent, answers, waiting }) => {
    const news = [
      created.length > 0 && `pulled ${some(created)}`,
      updated.length > 0 && `updated ${some(updated)}`,
      stopped.length > 0 && `stopped ${some(stopped)}`,
      sent > 0 && `sent ${count(sent, "update")}`,
      answers > 0 && `took in ${count(answers, "answer")}`,
    ].filter(Boolean);
    return [
      news.length > 0 ? changed(`${project.name}: ${news.join("; ")}.`) : unchanged(`${project.name}: nothing new.`),
      ...waitingLine(waiting),
    ];
  });
  const refused = repositories.length === 0 ? [...problems, ...unlinked] : problems;
  const text = [
    ...lines,
    ...(repositories.length > 0 ? unlinked.map(formatWarning) : []),
    ...refused.map((problem) => formatProblem(problem)),
  ];
  return {
    ok: refused.length === 0,
    json: {
      repositories: repositories.map(({ project, ...rest }) => ({ path: project.root, ...rest })),
      unlinked,
      problems: refused,
    },
    text: text.join("\n") || unchanged("No project is linked, and no task is assigned."),
  };
}

export function workedJson({ project, ...worked }: Worked): object {
  return { path: project.root, ...worked };
}

export function workedText({ project, task, manual, review, needs, waiting, problems }: Worked): string {
  if (manual) {
    const hint = next(`When the work is committed, run in ${project.root}: team report ${task.id} --branch BRANCH`);
    return `# ${task.id}: ${task.title}\n${readBrief(project, task)}\n${hint}`;
  }
  const inReview = task.status === "review" && `in review${review ? ` (${verdictLabel(review)})` : ""}`;
  const outcome =
    task.status === "done" && !task.doneBy
      ? changed(`${task.id} has landed in ${project.name}: ${task.title}`)
      : `${paint("yellow", "!")} ${task.id} of ${project.name} is ${inReview || (endingOf(task) ?? task.status)}.`;
  return [
    outcome,
    ...needs.flatMap((need) => [`  ${need.message}`, next(need.next)]),
    ...problems.map(formatWarning),
    ...waitingLine(waiting),
  ].join("\n");
}

export function queueText(queue: QueueEntry[]): string {
  const rows = queue.map(({ position, blocked, task }) => [
    `${position}`,
    task.id,
    blocked ? "blocked" : task.status,
    task.title,
  ]);
  return columns(rows) || "The build queue is empty.";
}
