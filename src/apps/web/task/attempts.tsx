import { History } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Attempt } from "#apps/server/board/contract.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { VerdictBadge } from "../ui/badges.tsx";
import { Ago } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Empty, Pending } from "../ui/states.tsx";

function AttemptPanel({ attempt, number, latest }: { attempt: Attempt; number: number; latest: boolean }): JSX.Element {
  const [open, setOpen] = useState(latest);
  return (
    <details class="panel" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="panel-head">
        <b>Review {number}</b>
        <VerdictBadge review={attempt} />
        <code class="wide-only">{attempt.commit.slice(0, 8)}</code>
        <span class="grow" />
        <Ago time={attempt.time} />
      </summary>
      <div class="panel-body">{open && <Markdown text={attempt.text} />}</div>
    </details>
  );
}

export function Attempts({ id }: { id: string }): JSX.Element {
  const loaded = useView(useProject(), "attempts", id);
  const attempts = loaded.view;
  if (!attempts) return <Pending of={loaded} />;
  return (
    <div class="stack">
      {attempts.length === 0 && <Empty icon={History} title="No attempts yet" hint="Every review is kept here." />}
      {attempts.map((attempt, at) => (
        <AttemptPanel key={attempts.length - at} attempt={attempt} number={attempts.length - at} latest={at === 0} />
      ))}
    </div>
  );
}
