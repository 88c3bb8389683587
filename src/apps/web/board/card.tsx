import { signal } from "@preact/signals";
import { Ellipsis, Link2 } from "lucide-preact";
import type { JSX } from "preact";
import { Link } from "wouter-preact";
import type { Card } from "#apps/server/board/contract.ts";
import type { Status } from "#core/ledger/task.ts";
import { useView } from "../data/live.ts";
import { pagePath, useProject } from "../data/project.ts";
import { Activity, useHappening } from "../task/activity.tsx";
import { moveTask } from "../task/moves.ts";
import { Avatar, PriorityMark, STATUS, StatusIcon, VerdictBadge } from "../ui/badges.tsx";
import { Button } from "../ui/controls.tsx";
import { choose } from "../ui/dialog.tsx";
import { Ago, sentence } from "../ui/format.tsx";

export const dragged = signal<Card | undefined>(undefined);

export function moveMeaning(from: Status, to: Status): string {
  const start = from === "review" ? "Send back with a comment" : "Dispatch to a free seat";
  return { todo: "Put back", wip: start, review: "Run the review", blocked: "Block", done: "Merge", dropped: "Drop" }[
    to
  ];
}

function showMoves(project: string, card: Card): void {
  const others = (Object.keys(STATUS) as Status[]).filter((status) => status !== card.status);
  choose(
    `Move ${card.id}`,
    others.map((to) => ({
      label: STATUS[to].title,
      hint: moveMeaning(card.status, to),
      icon: <StatusIcon status={to} />,
      run: () => moveTask(project, card, to),
    })),
  );
}

export function TaskCard({ card }: { card: Card }): JSX.Element {
  const project = useProject();
  const { id, status, agent, labels = [], waitsFor, note } = card;
  const review = useView(project, "crew").view?.verdicts[id];
  const happening = useHappening(id);
  const movable = status !== "done";
  const held = review && review.verdict !== "PASS" && !review.approved;
  return (
    <article
      class={dragged.value?.id === id ? "card lifted" : "card"}
      aria-label={id}
      draggable={movable}
      onDragStart={({ dataTransfer }) => {
        dataTransfer?.setData("text/plain", id);
        dragged.value = card;
      }}
      onDragEnd={() => (dragged.value = undefined)}
      onKeyDown={(event) => {
        if (event.key !== "m" || !movable) return;
        event.preventDefault();
        showMoves(project, card);
      }}
    >
      <div class="row card-head">
        <span class="faint clip">{id}</span>
        {movable && <PriorityMark priority={card.priority} />}
        <span class="grow" />
        {movable && <Button look="icon" icon={Ellipsis} label={`Move ${id}`} run={() => showMoves(project, card)} />}
        <Ago time={card.finished} />
        {agent && movable && (
          <span class="row muted agent">
            <Avatar name={agent} /> <span class="clip">{agent}</span>
          </span>
        )}
      </div>
      <Link class="card-title clamp" href={pagePath(project, "tasks", id)} draggable={false}>
        {card.title}
      </Link>
      {(held || note) && <p class="muted clamp">{sentence(note ?? review?.summary ?? "")}</p>}
      {(review || waitsFor || labels.length > 0) && (
        <div class="row wrap">
          {review && <VerdictBadge review={review} />}
          {waitsFor && (
            <span class="chip">
              <Link2 /> <span class="clip">after {waitsFor.join(", ")}</span>
            </span>
          )}
          {labels.map((label) => (
            <span class="chip" key={label}>
              <span class="clip">{label}</span>
            </span>
          ))}
        </div>
      )}
      <Activity {...happening} />
    </article>
  );
}
