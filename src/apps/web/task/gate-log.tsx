import { ScrollText } from "lucide-preact";
import type { JSX } from "preact";
import type { GateLog } from "#apps/server/board/contract.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { useFollowEnd } from "../ui/follow-end.ts";
import { Empty, Pending, Spinner } from "../ui/states.tsx";

function LogPanel({ command, label, live, text }: GateLog): JSX.Element {
  return (
    <section class="panel log" aria-label="Log">
      <div class="panel-head">
        {live && <Spinner />}
        <span class="mono clip grow">{command}</span>
        <span class="faint clip">{live ? `running on ${label}` : `ran on ${label}`}</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <pre ref={useFollowEnd()} tabIndex={0}>
        <samp>{text || (live ? "No output yet." : "It printed nothing.")}</samp>
      </pre>
    </section>
  );
}

export function Log({ id }: { id: string }): JSX.Element {
  const loaded = useView(useProject(), "log", id);
  if (loaded.view === undefined) return <Pending of={loaded} />;
  if (loaded.view) return <LogPanel {...loaded.view} />;
  return <Empty icon={ScrollText} title="No log" hint="A gate's output shows here while it runs, and afterwards." />;
}
