import { MessageSquare, PanelRightClose, Play } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import type { Conversation, Seat } from "#apps/server/board/contract.ts";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { pagePath, useProject } from "../data/project.ts";
import { chatSeat, dockOpen } from "../shell/preferences.ts";
import { Activity } from "../task/activity.tsx";
import { Avatar } from "../ui/badges.tsx";
import { Button } from "../ui/controls.tsx";
import { useFollowEnd } from "../ui/follow-end.ts";
import { Page } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { TerminalLink } from "../ui/terminal-link.tsx";
import { CallButton, useReplyReader } from "../voice/buttons.tsx";
import { Composer } from "./composer.tsx";
import { Message } from "./message.tsx";

const PAGE = 100;

export function isDown({ state, guest }: Seat): boolean {
  return !guest && ["free", "dead", "stopped"].includes(state);
}

export function StartPm(): JSX.Element {
  const project = useProject();
  return <Button icon={Play} label="Start the PM" run={() => act(project, "startPm", {})} />;
}

/** Messages count as read once they are on a page that somebody can see. */
function useMarkRead(conversation: Conversation | undefined): void {
  const project = useProject();
  const ids = conversation?.messages
    .filter(({ to, delivery }) => to === "owner" && delivery !== "delivered")
    .map(({ id }) => id);
  useEffect(() => {
    if (!ids?.length) return;
    const mark = (): void => {
      // One that fails stays unread, and is marked with the next.
      if (!document.hidden) act(project, "markRead", { ids }).catch(() => {});
    };
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [ids?.join()]);
}

function Chat({ name }: { name: string }): JSX.Element {
  const project = useProject();
  const [limit, setLimit] = useState(PAGE);
  const loaded = useView(project, "chat", `${name}:${limit}`);
  const shown = useRef<Conversation>();
  shown.current = loaded.view ?? shown.current;
  const conversation = shown.current;
  const seat = useView(project, "crew").view?.seats.find((known) => known.name === name);
  useMarkRead(conversation);
  useReplyReader(conversation?.messages);
  const hint = name === "pm" ? "Say what you want built. The PM writes the briefs and runs the crew." : undefined;
  return (
    <div class="chat">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div class="messages" ref={useFollowEnd()} role="log" aria-label={`Messages with ${name}`} tabIndex={0}>
        <div>
          {!conversation && <Pending of={loaded} />}
          {conversation?.more && <Button look="quiet" label="Show earlier" run={() => setLimit(limit + PAGE)} />}
          {conversation?.messages.length === 0 && <Empty icon={MessageSquare} title="No messages yet" hint={hint} />}
          {conversation?.messages.map((message) => (
            <Message key={message.id} message={message} />
          ))}
        </div>
      </div>
      <div class="chat-foot">
        {seat && isDown(seat) ? (
          <div class="row">
            <span class="muted grow">
              {name === "pm" ? "The PM is not running." : `${name} reads this when it next runs.`}
            </span>
            {name === "pm" && <StartPm />}
          </div>
        ) : (
          <Activity seat={seat} queued={false} />
        )}
        <Composer seat={name} />
      </div>
    </div>
  );
}

function ChatTools({ name, pick }: { name: string; pick: (seat: string) => void }): JSX.Element {
  const project = useProject();
  const seats = useView(project, "crew").view?.seats ?? [];
  return (
    <>
      <Avatar name={name} />
      <select
        class="bare"
        aria-label="Chat with"
        value={name}
        onChange={({ currentTarget }) => pick(currentTarget.value)}
      >
        {seats.map((seat) => (
          <option key={seat.name} value={seat.name}>
            {seat.unread > 0 ? `${seat.name} (${seat.unread} new)` : seat.name}
          </option>
        ))}
      </select>
      {seats
        .filter((seat) => seat.unread > 0 && seat.name !== name)
        .slice(0, 2)
        .map((seat) => (
          <button type="button" class="quiet" key={seat.name} onClick={() => pick(seat.name)}>
            {seat.name} <span class="count">{seat.unread}</span>
          </button>
        ))}
      <span class="grow" />
      <CallButton seat={name} />
      {seats.some((seat) => seat.name === name && !seat.guest) && <TerminalLink seat={name} />}
    </>
  );
}

export function ChatDock(): JSX.Element {
  const seat = chatSeat(useProject());
  return (
    <aside class="dock" aria-label="Chat">
      <div class="bar">
        <ChatTools name={seat.value} pick={(name) => (seat.value = name)} />
        <Button look="icon" icon={PanelRightClose} label="Close chat" run={() => (dockOpen.value = false)} />
      </div>
      <Chat key={seat.value} name={seat.value} />
    </aside>
  );
}

export function ChatPage({ seat }: { seat: string }): JSX.Element {
  const project = useProject();
  const [, navigate] = useLocation();
  return (
    <Page
      title="Chat"
      full
      tools={<ChatTools name={seat} pick={(name) => navigate(pagePath(project, "chat", name))} />}
    >
      <Chat key={seat} name={seat} />
    </Page>
  );
}
