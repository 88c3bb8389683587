import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { Setting, Switch } from "../pages/setting.tsx";
import { Section } from "../ui/page.tsx";
import { Advice } from "../ui/states.tsx";
import { audio } from "./audio.ts";
import { cancelWords, readReplies, sendWords } from "./state.ts";

function Words({ name, hint, words }: { name: string; hint: string; words: Signal<string> }): JSX.Element {
  return (
    <Setting name={name} hint={hint}>
      <input
        aria-label={name}
        value={words.value}
        onInput={({ currentTarget }) => (words.value = currentTarget.value)}
      />
    </Setting>
  );
}

export function VoiceSettings(): JSX.Element | null {
  const engines = useView(useProject(), "voice").view;
  if (!engines) return null;
  const setReading = (on: boolean): void => {
    audio();
    readReplies.value = on;
  };
  return (
    <Section title="Voice" hint="For this device.">
      <ul class="panel rows">
        <Setting
          name="Read replies aloud"
          hint={`As they arrive in the open chat, with ${engines.tts ? "the project's tts engine" : "the browser's voice"}.`}
        >
          <Switch label="Read replies aloud" on={readReplies.value} set={setReading} />
        </Setting>
        {engines.stt ? (
          <>
            <Words name="Send word" hint="Ends your turn in a call. Separate several with commas." words={sendWords} />
            <Words name="Cancel word" hint="Clears what you have said in this turn." words={cancelWords} />
          </>
        ) : (
          <li>
            <p>Dictation and calls</p>
            <Advice text="They need an engine that transcribes: team config set stt.url URL" />
          </li>
        )}
      </ul>
    </Section>
  );
}
