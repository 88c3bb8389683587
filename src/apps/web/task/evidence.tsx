import { Check, X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { TaskView } from "#apps/server/board/contract.ts";
import type { CommandResult } from "#core/ledger/reviews.ts";
import { useProject } from "../data/project.ts";
import { Avatar, VerdictBadge } from "../ui/badges.tsx";
import { Form } from "../ui/controls.tsx";
import { Ago, duration, plural } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { approve } from "./moves.ts";

type Review = NonNullable<TaskView["review"]>;

function Side(props: { title: string; hint: string; time?: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="panel" aria-label={props.title}>
      <div class="panel-head">
        <h2>{props.title}</h2>
        <span class="faint grow">{props.hint}</span>
        <Ago time={props.time} />
      </div>
      <div class="panel-body">{props.children}</div>
    </section>
  );
}

export function Claim({ report }: Pick<TaskView, "report">): JSX.Element {
  return (
    <Side title="The claim" hint="what the worker says" time={report?.time}>
      {report ? (
        <>
          <p class="row wrap">
            <Avatar name={report.seat} /> <b>{report.seat}</b>
            <span class="muted">reports {report.status}</span>
            {report.commit && <code>{report.commit.slice(0, 8)}</code>}
          </p>
          <Markdown text={report.summary} breaks />
        </>
      ) : (
        <p class="faint">Nothing has been reported yet.</p>
      )}
    </Side>
  );
}

function Command({ kind, run, exitCode, ms, timedOut, tries }: CommandResult): JSX.Element {
  const passed = exitCode === 0;
  const failure = timedOut ? "timed out" : `exit ${exitCode}`;
  return (
    <li class="row">
      {passed ? <Check class="tone-good" aria-label="passed" role="img" /> : <X class="tone-bad" />}
      <span class="mono grow clip" title={run}>
        {run}
      </span>
      {(!passed || tries) && <span class={passed ? "tone-warn" : "tone-bad"}>{passed ? `try ${tries}` : failure}</span>}
      <span class="faint">{kind}</span>
      <span class="faint figure">{duration(ms)}</span>
    </li>
  );
}

/** Why the evidence may say nothing about the task as it stands. */
function doubtOf({ task, review }: TaskView): string | undefined {
  if (task.status === "todo") return "This is of earlier work. The task has gone back to To do since.";
  if (review?.stale) return "The commit, the brief or the gates have changed since. It needs a new review.";
  return review?.ranHere ? undefined : "From the record in the ledger. It was not run on this machine.";
}

export function Evidence(view: TaskView): JSX.Element {
  const { review } = view;
  const doubt = doubtOf(view);
  const heldBelow = review?.verdict === "HOLD" && review.holds.length > 0 && !review.approval;
  return (
    <Side title="The evidence" hint="what team ran itself" time={review?.time}>
      {review ? (
        <>
          <p class="row wrap">
            <VerdictBadge review={{ ...review, approved: Boolean(review.approval) }} />
            <code>{review.commit.slice(0, 8)}</code>
            <span class="muted">{plural(review.diffstat.files, "file")}</span>
            <span class="tone-good">+{review.diffstat.added}</span>
            <span class="tone-bad">−{review.diffstat.removed}</span>
          </p>
          {doubt && <p class="notice">{doubt}</p>}
          <p>{heldBelow ? "These commands passed. Why it is held is said below." : review.summary}</p>
          <ul class="commands">
            {review.commands.map((command) => (
              <Command key={command} {...command} />
            ))}
          </ul>
          {review.approval && (
            <p class="muted">
              Approved by {review.approval.by}: {review.approval.reason}
            </p>
          )}
        </>
      ) : (
        <p class="faint">No review has run yet.</p>
      )}
    </Side>
  );
}

export function ApproveForm({
  id,
  commit,
  children,
}: {
  id: string;
  commit: string;
  children?: ComponentChildren;
}): JSX.Element {
  const project = useProject();
  return (
    <Form
      key={commit}
      inline
      submit="Approve"
      buttons={children}
      run={(field) => approve(project, id, commit, field("reason"))}
    >
      <input name="reason" required aria-label="Reason for approving" placeholder="Why is this change right?" />
    </Form>
  );
}

export function Holds({ review }: { review: Review }): JSX.Element {
  return (
    <>
      {review.holds.map(({ reason, summary, detail }) => (
        <div class="stack" key={reason}>
          <p>
            <b>{summary}</b>
          </p>
          <Markdown text={detail} />
        </div>
      ))}
    </>
  );
}

/** What went wrong, or what a person has to judge. */
export function Findings({ task, review }: TaskView): JSX.Element | null {
  if (!review || review.approval || (!review.failure && review.holds.length === 0)) return null;
  const title = review.failure ? "What failed" : "Held for your judgement";
  return (
    <section class={review.failure ? "panel tinted tone-bad" : "panel tinted tone-warn"} aria-label={title}>
      <div class="panel-head">
        <h2>{title}</h2>
      </div>
      <div class="panel-body">
        {review.failure && <Markdown text={review.failure} />}
        <Holds review={review} />
        {review.verdict === "HOLD" && task.status === "review" && <ApproveForm id={task.id} commit={review.commit} />}
      </div>
    </section>
  );
}
