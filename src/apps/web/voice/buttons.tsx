// All of voice that is in the first load. The rest is fetched at the first tap.
import { Mic, Phone, Square, Volume2 } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ChatMessage } from "#apps/server/board/contract.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { attempt, Button } from "../ui/controls.tsx";
import { Spinner } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import { audio } from "./audio.ts";
import { calling, reading, readReplies, useArrivals, useInsecurity } from "./state.ts";

/** Gives a handler for a tap that needs the microphone, or nothing where no engine would transcribe it. */
function useMicrophone(start: () => unknown): (() => unknown) | undefined {
  const insecure = useInsecurity("the microphone");
  if (!useView(useProject(), "voice").view?.stt) return undefined;
  return () => {
    if (insecure) return toast([insecure]);
    audio();
    reading.value?.stop.abort();
    return start();
  };
}

export function CallButton({ seat }: { seat: string }): JSX.Element | null {
  const project = useProject();
  const hasEngine = useView(project, "voice").view?.tts === true;
  const call = useMicrophone(() => (calling.value = { project, seat, hasEngine }));
  return call ? <Button look="icon" icon={Phone} label={`Call ${seat}`} disabled={!!calling.value} run={call} /> : null;
}

export function DictateButton({ draft }: { draft: { value: string } }): JSX.Element | null {
  const project = useProject();
  const [phase, setPhase] = useState<"off" | "busy" | "listening">("off");
  const stop = useRef<AbortController>();
  const start = useMicrophone(async () => {
    stop.current = new AbortController();
    const { signal } = stop.current;
    setPhase("busy");
    try {
      const { dictate } = await import("./dictate.ts");
      await dictate(project, draft, signal, (listening) => setPhase(listening ? "listening" : "busy"));
    } finally {
      setPhase("off");
    }
  });
  useEffect(() => () => stop.current?.abort(), [calling.value]);
  if (!start || calling.value) return null;
  return (
    <>
      <button
        type="button"
        class="icon dictate"
        aria-label="Dictate"
        title="Dictate"
        aria-pressed={phase !== "off"}
        onClick={() => (phase === "off" ? attempt(start) : stop.current?.abort())}
      >
        {phase === "busy" ? <Spinner /> : <Mic />}
      </button>
      <span class="faint" role="status">
        {phase === "listening" && "Listening…"}
      </span>
    </>
  );
}

function useReadAloud(): (message: ChatMessage) => void {
  const project = useProject();
  const hasEngine = useView(project, "voice").view?.tts === true;
  return (message) => {
    audio();
    attempt(async () => (await import("./read-aloud.ts")).readAloud(project, message, hasEngine));
  };
}

export function ReadButton({ message }: { message: ChatMessage }): JSX.Element {
  const read = useReadAloud();
  const mine = reading.value?.id === message.id;
  const toggle = (): void => {
    reading.value?.stop.abort();
    if (!mine) read(message);
  };
  return (
    <Button look="icon" icon={mine ? Square : Volume2} label={mine ? "Stop reading" : "Read aloud"} run={toggle} />
  );
}

/** Reads the replies that arrive in an open chat aloud, on a device that asks for that. */
export function useReplyReader(messages: ChatMessage[] | undefined): void {
  const read = useReadAloud();
  const opened = useRef<string>();
  opened.current ??= messages && (messages.at(-1)?.id ?? "");
  useArrivals(
    messages,
    ({ id }) => id,
    (fresh) => {
      if (!readReplies.value || calling.value) return;
      // Ids sort by time, and earlier messages arrive too when they are asked for.
      for (const message of fresh) if (message.to === "owner" && message.id > (opened.current ?? "")) read(message);
    },
  );
}
