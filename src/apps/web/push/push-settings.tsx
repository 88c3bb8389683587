import { BellRing } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Category } from "#apps/server/push/notices.ts";
import { Setting, Switch } from "../pages/setting.tsx";
import { attempt, Button } from "../ui/controls.tsx";
import { Section } from "../ui/page.tsx";
import { Advice } from "../ui/states.tsx";
import { audio, chime } from "../voice/audio.ts";
import { sounds, useInsecurity } from "../voice/state.ts";
import { type Choice, choose, readChoice, sendTest, turnOff, turnOn } from "./subscription.ts";

const CATEGORIES: [Category, string, string][] = [
  ["needs", "Needs you", "A hold, a question, a blocked task or a dialog."],
  ["landed", "Landed", "A task has reached the base branch."],
  ["chat", "Chat", "A message that you have not read."],
  ["broke", "Something broke", "An agent died or stalled, and nothing will mend it."],
];

const UNSUPPORTED = {
  message: "This browser has no Web Push.",
  fix: "On an iPhone or iPad, add the board to the Home Screen and open it from there.",
};

function Push(): JSX.Element {
  const [choice, setChoice] = useState<Choice>(null);
  const change = (changing: Promise<Choice>): Promise<void> => changing.then(setChoice);
  useEffect(() => void attempt(() => change(readChoice())), []);
  const test = async (): Promise<string> => {
    await sendTest().finally(() => change(readChoice()));
    return "The test is on its way.";
  };
  return (
    <>
      <Setting name="Push notifications" hint="They arrive with the board closed, while team serve runs.">
        <Switch label="Push notifications" on={choice !== null} set={(on) => change(on ? turnOn() : turnOff())} />
      </Setting>
      {choice &&
        CATEGORIES.map(([category, name, hint]) => (
          <Setting key={category} name={name} hint={hint}>
            <Switch
              label={name}
              on={choice.includes(category)}
              set={(on) => change(choose(on ? [...choice, category] : choice.filter((kept) => kept !== category)))}
            />
          </Setting>
        ))}
      {choice && (
        <li>
          <Button icon={BellRing} label="Send a test" run={test} />
        </li>
      )}
    </>
  );
}

async function setSounds(on: boolean): Promise<void> {
  sounds.value = on;
  if (!on) return;
  await audio().resume();
  chime(784);
}

export function PushSettings(): JSX.Element {
  const obstacle = useInsecurity("notifications") ?? ("PushManager" in window ? undefined : UNSUPPORTED);
  return (
    <Section title="Notifications" hint="For this device, from every project on the board.">
      <ul class="panel rows">
        {obstacle ? (
          <li>
            <p>Push notifications are off. {obstacle.message}</p>
            <Advice text={obstacle.fix} />
          </li>
        ) : (
          <Push />
        )}
      </ul>
      <ul class="panel rows">
        <Setting name="Sounds" hint="A short tune for each kind of news, while the board is open.">
          <Switch label="Sounds" on={sounds.value} set={setSounds} />
        </Setting>
      </ul>
    </Section>
  );
}
