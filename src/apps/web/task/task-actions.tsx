import { Ellipsis, GitMerge, Pencil, Play, ShieldCheck, Undo2 } from "lucide-preact";
import type { JSX } from "preact";
import { Link } from "wouter-preact";
import type { TaskView } from "#apps/server/board/contract.ts";
import { pagePath, useProject } from "../data/project.ts";
import { Button } from "../ui/controls.tsx";
import { type Choice, choose } from "../ui/dialog.tsx";
import { TerminalLink } from "../ui/terminal-link.tsx";
import { useHappening } from "./activity.tsx";
import { askApproval, askClose, askRevert, askRework, dispatch, moveTask, startJob } from "./moves.ts";

function otherActions(project: string, { task }: TaskView): Choice[] {
  const { id, status, doneBy } = task;
  const open = status !== "done" && status !== "dropped";
  const landed = status === "done" && !doneBy;
  const choices: (Choice | false)[] = [
    status === "todo" && { label: "Queue", hint: "Start when there is room", run: () => dispatch(project, id, true) },
    status === "review" && { label: "Run the review", run: () => startJob(project, "review", id) },
    status === "review" && { label: "Merge", run: () => startJob(project, "merge", id) },
    status !== "todo" && !landed && { label: "Move to To do", run: () => moveTask(project, task, "todo") },
    open && status !== "blocked" && { label: "Block", run: () => moveTask(project, task, "blocked") },
    open && { label: "Close without code", run: () => askClose(project, id) },
    open && { label: "Drop", run: () => moveTask(project, task, "dropped") },
    landed && { label: "Revert", hint: "Take it out, through the gates", run: () => askRevert(project, id) },
  ];
  return choices.filter((choice) => choice !== false);
}

/** The one step that takes the task forward. */
function NextStep({ task: { id, status }, report, review, findings }: TaskView): JSX.Element | null {
  const project = useProject();
  const { job, running } = useHappening(id);
  const common = { look: "primary", disabled: Boolean(job ?? running) } as const;
  if (status === "todo" || status === "blocked") {
    return <Button {...common} icon={Play} label="Dispatch" run={() => dispatch(project, id)} />;
  }
  if (status !== "review") return null;
  if (findings) return <Button {...common} label="Accept and close" run={() => askClose(project, id)} />;
  if (!review || review.stale || !review.ranHere || review.verdict === "ERROR") {
    return (
      <Button
        {...common}
        icon={ShieldCheck}
        label="Review"
        run={() => startJob(project, "review", id, report?.commit)}
      />
    );
  }
  if (review.verdict === "FAIL") return null;
  if (review.verdict === "HOLD" && !review.approval) {
    return <Button {...common} label="Approve…" run={() => askApproval(project, id, review.commit)} />;
  }
  return <Button {...common} icon={GitMerge} label="Merge" run={() => startJob(project, "merge", id)} />;
}

export function TaskActions(view: TaskView): JSX.Element {
  const project = useProject();
  const { id, status } = view.task;
  const { seat } = useHappening(id);
  return (
    <>
      {seat && !seat.guest && <TerminalLink seat={seat.name} />}
      <Link class="button icon" aria-label="Edit" title="Edit" href={pagePath(project, "tasks", id, "edit")}>
        <Pencil />
      </Link>
      <Button look="icon" icon={Ellipsis} label="More actions" run={() => choose(id, otherActions(project, view))} />
      {status === "review" && <Button icon={Undo2} label="Send back" run={() => askRework(project, id)} />}
      <NextStep {...view} />
    </>
  );
}
