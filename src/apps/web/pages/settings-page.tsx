import type { JSX } from "preact";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { theme } from "../shell/preferences.ts";
import { sentence } from "../ui/format.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Pending } from "../ui/states.tsx";
import { HubSettings } from "./hub-settings.tsx";
import { Setting, Switch } from "./setting.tsx";

const PushSettings = lazy(async () => (await import("../push/push-settings.tsx")).PushSettings);
const VoiceSettings = lazy(async () => (await import("../voice/voice-settings.tsx")).VoiceSettings);

function Automation(): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "crew");
  if (!loaded.view) return <Pending of={loaded} />;
  return (
    <Section title="Automation">
      <ul class="panel rows">
        <Setting name="Pulse" hint="Reviews what is reported, returns what fails and restarts agents that die.">
          <Switch label="Pulse" on={loaded.view.pulse} set={(on) => act(project, "pulse", { on })} />
        </Setting>
        <Setting name="Standby" hint="The PM is not woken. Whatever needs a decision comes to you.">
          <Switch label="Standby" on={loaded.view.standby} set={(on) => act(project, "standby", { on })} />
        </Setting>
      </ul>
    </Section>
  );
}

function ProjectFacts(): JSX.Element {
  const loaded = useView(useProject(), "config");
  if (!loaded.view) return <Pending of={loaded} />;
  return (
    <Section title="Project" hint="From .team/config.yaml. Change it there or with team config set, or ask the PM.">
      <ul class="panel rows">
        {Object.entries(loaded.view).map(([name, values]) => (
          <Setting key={name} name={name}>
            <div class="values">
              {values.length === 0 && <span class="faint">None</span>}
              {values.map((value) => (
                <code key={value}>{value}</code>
              ))}
            </div>
          </Setting>
        ))}
      </ul>
    </Section>
  );
}

export function SettingsPage(): JSX.Element {
  return (
    <Page title="Settings">
      <Section title="This device">
        <ul class="panel rows">
          <Setting name="Theme">
            <div class="segments">
              {(["system", "light", "dark"] as const).map((name) => (
                <button
                  type="button"
                  key={name}
                  aria-pressed={theme.value === name}
                  onClick={() => (theme.value = name)}
                >
                  {sentence(name)}
                </button>
              ))}
            </div>
          </Setting>
        </ul>
      </Section>
      <PushSettings />
      <VoiceSettings />
      <Automation />
      <HubSettings />
      <ProjectFacts />
    </Page>
  );
}
