import { MessageSquare, SquareTerminal } from "lucide-preact";
import type { JSX } from "preact";
import { isDown, StartPm } from "../chat/chat.tsx";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { openChat } from "../shell/preferences.ts";
import { Activity } from "../task/activity.tsx";
import { Crumb } from "../task/task-page.tsx";
import { Button } from "../ui/controls.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";

/** The terminal has a page of its own, since it needs inline styles, which this one forbids. */
export function TerminalFrame({ seat }: { seat: string }): JSX.Element {
  const query = new URLSearchParams({ project: useProject(), seat });
  return <iframe class="terminal" title={`Terminal of ${seat}`} src={`/terminal.html?${query}`} />;
}

export function TerminalPage({ name }: { name: string }): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "crew");
  const seat = loaded.view?.seats.find((known) => known.name === name);
  const tools = seat && (
    <>
      <Activity seat={seat} queued={false} />
      {name === "pm" && isDown(seat) && <StartPm />}
      <Button look="icon" icon={MessageSquare} label={`Chat with ${name}`} run={() => openChat(project, name)} />
    </>
  );
  return (
    <Page title={name} trail={<Crumb label="Crew" parts={["crew"]} />} tools={tools} full>
      {!loaded.view && <Pending of={loaded} />}
      {seat?.window && <TerminalFrame key={seat.window} seat={name} />}
      {loaded.view && !seat?.window && (
        <Empty
          icon={SquareTerminal}
          title={`${name} has no window`}
          hint="It shows here as soon as an agent starts on this seat."
        />
      )}
    </Page>
  );
}
