import { Play, SquareTerminal, Undo2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { ShownNeed } from "#apps/server/board/contract.ts";
import { StartPm } from "../chat/chat.tsx";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { pagePath, useProject } from "../data/project.ts";
import { TerminalFrame } from "../pages/terminal-page.tsx";
import { ApproveForm, Holds } from "../task/evidence.tsx";
import { askClose, askRework, moveTask, startJob } from "../task/moves.ts";
import type { Tone } from "../ui/badges.tsx";
import { Button, Field, Form } from "../ui/controls.tsx";
import { Ago, plural } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Advice, Pending } from "../ui/states.tsx";

type Settle = (need: ShownNeed) => JSX.Element;

function DiffLink({ id }: { id: string }): JSX.Element {
  return (
    <Link class="button" href={pagePath(useProject(), "tasks", id, "changes")}>
      See the diff
    </Link>
  );
}

function Hold({ task = "" }: ShownNeed): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "task", task);
  const review = loaded.view?.review;
  if (!review) return <Pending of={loaded} />;
  return (
    <>
      <Holds review={review} />
      <ApproveForm id={task} commit={review.commit}>
        <DiffLink id={task} />
        <Button label="Send back" run={() => askRework(project, task)} />
      </ApproveForm>
    </>
  );
}

/** A report that waits for the owner to read it: findings to accept, or a guest's commit to run the gates on. */
function Reported({ kind, task = "", message }: ShownNeed): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "task", task);
  const report = loaded.view?.report;
  if (!loaded.view) return <Pending of={loaded} />;
  return (
    <>
      {kind === "guest-work" && <p class="muted">{message}</p>}
      <Markdown text={report?.summary ?? ""} breaks />
      <div class="buttons">
        {kind === "guest-work" && <DiffLink id={task} />}
        <Button label="Send back" run={() => askRework(project, task)} />
        {kind === "guest-work" ? (
          <Button look="primary" label="Run the review" run={() => startJob(project, "review", task, report?.commit)} />
        ) : (
          <Button look="primary" label="Accept and close" run={() => askClose(project, task)} />
        )}
      </div>
    </>
  );
}

function Question({ seat = "", question, text = "" }: ShownNeed): JSX.Element {
  const project = useProject();
  return (
    <>
      <p class="muted">{seat} asks:</p>
      <Markdown text={text} breaks />
      <Form
        inline
        submit="Answer"
        run={(field) => act(project, "say", { to: seat, text: field("text"), replyTo: question })}
      >
        <textarea name="text" rows={1} required aria-label={`Answer to ${seat}`} placeholder="Your answer…" />
      </Form>
    </>
  );
}

/** The agent's window is right here, so that a dialog can be answered in place. */
function Stuck({ seat, task, kind, message }: ShownNeed): JSX.Element {
  const project = useProject();
  const [watching, setWatching] = useState(false);
  return (
    <>
      <p>{message}</p>
      {watching && seat && <TerminalFrame seat={seat} />}
      <div class="buttons">
        {seat && (
          <Button
            icon={SquareTerminal}
            label={watching ? "Hide terminal" : "Open terminal"}
            run={() => setWatching(!watching)}
          />
        )}
        {kind === "idle" && task && (
          <Button icon={Undo2} label="Tell it to go on" run={() => askRework(project, task)} />
        )}
        {kind !== "dialog" && kind !== "idle" && (
          <Button icon={Play} label="Resume" run={() => act(project, "resume", { name: seat ?? task ?? "" })} />
        )}
      </div>
    </>
  );
}

function SignIn({ signIn }: ShownNeed): JSX.Element {
  const project = useProject();
  const { id = "", client, redirectHost, seat } = signIn ?? {};
  return (
    <>
      <p>
        A client that calls itself <b>{client}</b> asks for a seat. Approving hands it to <code>{redirectHost}</code>.
      </p>
      <Form
        inline
        submit="Approve"
        run={(field) => act(project, "approveSignIn", { id, seat: field("seat") })}
        buttons={<Button label="Deny" run={() => act(project, "denySignIn", { id })} />}
      >
        <Field label="Seat">
          <input name="seat" required defaultValue={seat} />
        </Field>
      </Form>
    </>
  );
}

function Blocked({ task: id = "", message }: ShownNeed): JSX.Element {
  const project = useProject();
  const started = useView(project, "task", id).view?.task.branch;
  const task = { id, status: "blocked" } as const;
  return (
    <>
      <p>{message}</p>
      <div class="buttons">
        <Button label="Drop" run={() => moveTask(project, task, "dropped")} />
        <Button label="Move to To do" run={() => moveTask(project, task, "todo")} />
        {started && <Button icon={Undo2} label="Answer and continue" run={() => askRework(project, id)} />}
      </div>
    </>
  );
}

function Other({ kind, task = "", message, next }: ShownNeed): JSX.Element {
  const project = useProject();
  const buttons: Partial<Record<ShownNeed["kind"], JSX.Element>> = {
    failed: <Button icon={Undo2} label="Send back" run={() => askRework(project, task)} />,
    error: <Button label="Review again" run={() => startJob(project, "review", task)} />,
    "pull-request": <Button label="Check the pull request" run={() => startJob(project, "merge", task)} />,
    "pm-down": <StartPm />,
  };
  return (
    <>
      <p>{message}</p>
      {buttons[kind] ? <div class="buttons">{buttons[kind]}</div> : <Advice text={next} />}
    </>
  );
}

const KINDS: Partial<Record<ShownNeed["kind"], [label: string, tone: Tone, settle: Settle]>> = {
  hold: ["Approval", "warn", Hold],
  question: ["Question", "accent", Question],
  "sign-in": ["Sign-in", "accent", SignIn],
  report: ["Findings", "accent", Reported],
  "guest-work": ["Guest's work", "warn", Reported],
  meeting: ["Meeting", "accent", Other],
  dialog: ["At a dialog", "warn", Stuck],
  blocked: ["Blocked", "bad", Blocked],
  dead: ["Agent died", "bad", Stuck],
  stalled: ["Stalled", "warn", Stuck],
  stopped: ["Stopped", "plain", Stuck],
  idle: ["No report", "warn", Stuck],
  failed: ["Failed", "bad", Other],
  error: ["No verdict", "bad", Other],
  "pull-request": ["Pull request", "accent", Other],
  "pm-down": ["PM is down", "warn", Other],
};

export function kindOf({ kind }: ShownNeed): [label: string, tone: Tone, settle: Settle] {
  return KINDS[kind] ?? ["To repair", "bad", Other];
}

export function NeedCard({ need, projectName }: { need: ShownNeed; projectName?: string }): JSX.Element {
  const project = useProject();
  const { key: _key, ...props } = need;
  const { task, title, seat, blocks, since } = need;
  const [label, tone, Settle] = kindOf(need);
  return (
    <article class="panel need" aria-label={`${label} ${task ?? seat ?? ""}`}>
      <div class="panel-head">
        <span class={`badge tone-${tone}`}>{label}</span>
        {task && title ? (
          <Link class="need-title clip" href={pagePath(project, "tasks", task)}>
            <span class="faint">{task}</span> {title}
          </Link>
        ) : (
          <span class="need-title clip">{seat ?? task ?? need.signIn?.redirectHost}</span>
        )}
        {projectName && <span class="chip">{projectName}</span>}
        {blocks > 0 && <span class="chip">holds up {plural(blocks, "task")}</span>}
        <Ago time={since} />
      </div>
      <div class="panel-body">
        <Settle {...(props as ShownNeed)} />
      </div>
    </article>
  );
}
