import { CircleStop, MessageSquare, Play } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { Link } from "wouter-preact";
import type { Seat } from "#apps/server/board/contract.ts";
import { isDown, StartPm } from "../chat/chat.tsx";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { pagePath, useProject } from "../data/project.ts";
import { openChat } from "../shell/preferences.ts";
import { Activity } from "../task/activity.tsx";
import { Avatar } from "../ui/badges.tsx";
import { Button } from "../ui/controls.tsx";
import { ask } from "../ui/dialog.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Pending } from "../ui/states.tsx";
import { TerminalLink } from "../ui/terminal-link.tsx";
import { AddGuest, GuestMenu } from "./guests.tsx";
import { SharedNotes } from "./notes.tsx";

function SeatRow({ seat, children }: { seat: Seat; children: ComponentChildren }): JSX.Element {
  const project = useProject();
  const { name, harness, model, task, guest } = seat;
  return (
    <li class="row seat">
      <Avatar name={name} />
      <div class="grow">
        <p class="row wrap">
          <b>{name}</b>
          <span class="faint">{[harness, model].filter(Boolean).join(" · ")}</span>
          {guest?.admin && <span class="chip">admin</span>}
          {guest?.trusted && <span class="chip">trusted</span>}
          {task && <Link href={pagePath(project, "tasks", task)}>{task}</Link>}
        </p>
        <Activity seat={seat} queued={false} />
      </div>
      <div class="row fixed">
        {children}
        <Button look="icon" icon={MessageSquare} label={`Chat with ${name}`} run={() => openChat(project, name)} />
      </div>
    </li>
  );
}

function LocalSeat({ seat }: { seat: Seat }): JSX.Element {
  const project = useProject();
  const { name, state } = seat;
  const stop = (): void =>
    ask({
      title: `Stop ${name}`,
      explanation: "Its work is kept, and it can go on from there.",
      submit: "Stop",
      run: () => act(project, "stop", { seat: name }),
    });
  return (
    <SeatRow seat={seat}>
      {name === "pm" && isDown(seat) && <StartPm />}
      {name !== "pm" && isDown(seat) && state !== "free" && (
        <Button icon={Play} label="Resume" run={() => act(project, "resume", { name })} />
      )}
      {!isDown(seat) && <Button look="icon" icon={CircleStop} label={`Stop ${name}`} run={stop} />}
      <TerminalLink seat={name} />
    </SeatRow>
  );
}

export function CrewPage(): JSX.Element {
  const loaded = useView(useProject(), "crew");
  const seats = loaded.view?.seats;
  const guests = seats?.filter(({ guest }) => guest) ?? [];
  return (
    <Page title="Crew">
      {!seats && <Pending of={loaded} />}
      {seats && (
        <>
          <Section title="On this machine" hint="Each seat has a window, and each worker a worktree of its own.">
            <ul class="panel rows">
              {seats
                .filter(({ guest }) => !guest)
                .map((seat) => (
                  <LocalSeat key={seat.name} seat={seat} />
                ))}
            </ul>
          </Section>
          <Section title="Guests" hint="Any MCP agent can join, from this machine or another." tools={<AddGuest />}>
            <ul class="panel rows">
              {guests.length === 0 && <li class="faint">No guests yet.</li>}
              {guests.map((seat) => (
                <SeatRow key={seat.name} seat={seat}>
                  <GuestMenu {...seat} />
                </SeatRow>
              ))}
            </ul>
          </Section>
          <SharedNotes />
        </>
      )}
    </Page>
  );
}
