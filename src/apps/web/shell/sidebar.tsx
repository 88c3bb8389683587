import {
  ChevronsUpDown,
  Inbox,
  Keyboard,
  type LucideIcon,
  MessageSquare,
  Scale,
  Settings,
  SquareKanban,
  Users,
} from "lucide-preact";
import type { JSX } from "preact";
import { Link, useLocation } from "wouter-preact";
import type { KnownProject } from "#apps/server/board/contract.ts";
import { useView } from "../data/live.ts";
import { pagePath, useProject } from "../data/project.ts";
import { Avatar, StateDot, stateText } from "../ui/badges.tsx";
import { Button } from "../ui/controls.tsx";
import { chatSeat, dockOpen, hasRoomForDock } from "./preferences.ts";
import { showShortcuts } from "./shortcuts.tsx";

export function ProjectPicker({ projects }: { projects: KnownProject[] }): JSX.Element {
  const project = useProject();
  const [, navigate] = useLocation();
  const name = projects.find(({ id }) => id === project)?.name ?? "";
  return (
    <div class="project-picker">
      <img src="/icon.svg" alt="" width="22" height="22" />
      <strong class="grow clip">{name}</strong>
      <ChevronsUpDown class="faint" />
      <select
        aria-label="Project"
        value={project}
        onChange={({ currentTarget }) => navigate(pagePath(currentTarget.value, "board"))}
      >
        {projects.map((known) => (
          <option key={known.id} value={known.id}>
            {projects.some((other) => other !== known && other.name === known.name) ? known.root : known.name}
          </option>
        ))}
      </select>
    </div>
  );
}

interface EntryProps {
  icon: LucideIcon;
  label: string;
  count?: number;
}

function Entry({ icon: Icon, label, count }: EntryProps): JSX.Element {
  return (
    <>
      <Icon />
      <span class="grow">{label}</span>
      {Boolean(count) && <span class="count">{count}</span>}
    </>
  );
}

function PageLink({ page, also, ...entry }: EntryProps & { page: string[]; also?: RegExp }): JSX.Element {
  const project = useProject();
  const here = useLocation()[0].split("/")[3] ?? "";
  const current = here === page[0] || also?.test(here);
  return (
    <Link class="entry" href={pagePath(project, ...page)} aria-current={current ? "page" : undefined}>
      <Entry {...entry} />
    </Link>
  );
}

export function Sidebar({ projects, needs }: { projects: KnownProject[]; needs: number }): JSX.Element {
  const project = useProject();
  const seats = useView(project, "crew").view?.seats ?? [];
  const chat = { icon: MessageSquare, label: "Chat", count: seats.reduce((sum, seat) => sum + seat.unread, 0) };
  const onChatPage = useLocation()[0].split("/")[3] === "chat";
  return (
    <nav class="sidebar" aria-label="Main">
      <ProjectPicker projects={projects} />
      <div class="entries">
        <PageLink page={["needs"]} icon={Inbox} label="Needs you" count={needs} />
        <PageLink page={["board"]} also={/^(tasks|new)$/} icon={SquareKanban} label="Board" />
        {hasRoomForDock.value && !onChatPage ? (
          <button
            type="button"
            class="entry"
            aria-expanded={dockOpen.value}
            onClick={() => (dockOpen.value = !dockOpen.value)}
          >
            <Entry {...chat} />
          </button>
        ) : (
          <PageLink page={["chat", chatSeat(project).value]} {...chat} />
        )}
        <PageLink page={["crew"]} also={/^terminal$/} icon={Users} label="Crew" />
        <PageLink page={["decisions"]} icon={Scale} label="Decisions" />
        <PageLink page={["settings"]} icon={Settings} label="Settings" />
      </div>
      <div class="seats">
        <p class="caption">Seats</p>
        {seats.map((seat) => (
          <Link key={seat.name} class="entry" href={pagePath(project, seat.guest ? "chat" : "terminal", seat.name)}>
            <Avatar name={seat.name} />
            <span class="grow clip">{seat.name}</span>
            <span class="faint clip" title={stateText(seat)}>
              {seat.task ?? stateText(seat)}
            </span>
            <StateDot seat={seat} />
          </Link>
        ))}
      </div>
      <div class="foot">
        <Button look="quiet" icon={Keyboard} label="Shortcuts" run={showShortcuts} />
      </div>
    </nav>
  );
}
