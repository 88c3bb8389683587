import { ArrowUp, Eraser, Mic, PhoneOff, Volume2 } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Seat } from "#apps/server/board/contract.ts";
import { isDown, StartPm } from "../chat/chat.tsx";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { ProjectContext } from "../data/project.ts";
import { Activity } from "../task/activity.tsx";
import { Avatar } from "../ui/badges.tsx";
import { Button } from "../ui/controls.tsx";
import { useFollowEnd } from "../ui/follow-end.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Problems, Spinner } from "../ui/states.tsx";
import { Call, phrasesIn } from "./call.ts";
import { sentencesOf } from "./sentences.ts";
import { type calling, cancelWords, sendWords, useArrivals } from "./state.ts";

const TICK_MS = 500;

/** By the tool that the agent is using. */
const STATUSES: [RegExp, string][] = [
  [/^(bash|shell|exec|run)/i, "Still running a command."],
  [/^(read|grep|glob|find|ls|search)/i, "Still reading."],
  [/^(edit|write|apply)/i, "Still writing."],
  [/^(task|agent)/i, "Waiting for a subagent."],
];

function statusOf(seat: Seat | undefined): string | undefined {
  if (seat?.state === "needs-you") return "Something in my terminal needs you.";
  if (seat?.state === "rate-limited") return "Waiting for a rate limit.";
  if (seat?.state !== "working") return undefined;
  return STATUSES.find(([tool]) => tool.test(seat.doing ?? ""))?.[1] ?? "Still working on it.";
}

function stageOf(call: Call): { label: string; look: string } {
  const { phase, saying, open, waiting } = call.state.value;
  if (phase === "paused") return { label: "Paused", look: "still" };
  if (saying) return { label: "Speaking", look: "speaking" };
  if (!call.listening.value) return { label: call.problems.value ? "No microphone" : "Connecting…", look: "still" };
  if (open > 0) return { label: "Listening", look: "hearing" };
  return waiting ? { label: "Waiting for a reply", look: "waiting" } : { label: "Listening", look: "ready" };
}

function hint(): string {
  const [[send], [cancel]] = [phrasesIn(sendWords.value), phrasesIn(cancelWords.value)];
  return `${send ? `Say “${send}” to send` : "Press Send when you are done"}${cancel ? `, or “${cancel}” to start again` : ""}.`;
}

export function CallPanel(line: NonNullable<typeof calling.value>): JSX.Element {
  const { project, seat: name } = line;
  const [call] = useState(() => new Call(line));
  const said = useView(project, "chat", `${name}:100`).view?.messages;
  const seat = useView(project, "crew").view?.seats.find((known) => known.name === name);
  const status = useRef<string>();
  const panel = useRef<HTMLElement>(null);
  status.current = statusOf(seat);

  useLayoutEffect(() => {
    const onVisibility = (): void => call.tell({ type: document.hidden ? "hidden" : "shown" });
    const timer = setInterval(() => call.tell({ type: "tick", status: status.current }), TICK_MS);
    document.addEventListener("visibilitychange", onVisibility);
    panel.current?.focus();
    call.start();
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", onVisibility);
      call.tell({ type: "hang-up" });
    };
  }, []);
  useArrivals(
    said,
    ({ id }) => id,
    (messages) => {
      const replies = messages.filter(({ to }) => to === "owner");
      if (replies.length === 0) return;
      call.tell({ type: "reply", sentences: replies.flatMap(({ text }) => sentencesOf(text)) });
      // One that fails stays unread in the chat.
      if (!document.hidden) act(project, "markRead", { ids: replies.map(({ id }) => id) }).catch(() => {});
    },
  );

  const { turn, guess, open } = call.state.value;
  const { label, look } = stageOf(call);
  const blank = !turn && !guess;
  return (
    <section class="call" aria-label={`Call with ${name}`} ref={panel} tabIndex={-1}>
      <div class="call-stage">
        <span class={`call-orb ${look}`}>
          {look === "speaking" ? <Volume2 /> : look === "waiting" ? <Spinner /> : <Mic />}
        </span>
        <div class="grow">
          <h2 class="row">
            <Avatar name={name} /> Call with {name}
          </h2>
          <p class="muted" role="status">
            {label}
          </p>
        </div>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div class="messages" ref={useFollowEnd()} tabIndex={0}>
        <div>
          {said?.slice(-10).map(({ id, from, text }) => (
            <div key={id} class={from === "owner" ? "message mine" : "message"}>
              <div class="bubble">
                <Markdown text={text} breaks />
              </div>
            </div>
          ))}
        </div>
      </div>
      <div class="call-foot">
        <Problems problems={call.problems.value} />
        {call.problems.value && !call.listening.value && (
          <Button label="Try the microphone again" run={() => call.tell({ type: "devices" })} />
        )}
        {seat && isDown(seat) ? (
          <div class="row">
            <span class="muted grow">{name === "pm" ? "The PM" : name} is not running.</span>
            <ProjectContext.Provider value={project}>{name === "pm" && <StartPm />}</ProjectContext.Provider>
          </div>
        ) : (
          <Activity seat={seat} queued={false} />
        )}
        <div class="call-transcript" ref={useFollowEnd()} role="log" aria-label="Transcript" aria-busy={open > 0}>
          <p>
            {turn} <span class="faint">{blank ? hint() : guess}</span>
          </p>
        </div>
        {call.screenMaySleep.value && <p class="faint">Keep the screen on, or the call pauses.</p>}
        <div class="call-buttons">
          <button type="button" class="hang-up" onClick={() => call.tell({ type: "hang-up" })}>
            <PhoneOff /> End
          </button>
          <Button icon={Eraser} label="Clear" disabled={blank} run={() => call.tell({ type: "clear" })} />
          <Button look="primary" icon={ArrowUp} label="Send" disabled={blank} run={() => call.tell({ type: "send" })} />
        </div>
      </div>
    </section>
  );
}
