import { Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import type { Hub } from "#apps/server/board/contract.ts";
import { act, refusal } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { Button, Field, type Fields } from "../ui/controls.tsx";
import { ask, showForm } from "../ui/dialog.tsx";
import { plural } from "../ui/format.tsx";
import { Section } from "../ui/page.tsx";
import { Pending } from "../ui/states.tsx";
import { Setting, Switch } from "./setting.tsx";

function pairsOf(typed: string): Record<string, string> {
  const lines = typed.split("\n").filter((line) => line.trim());
  const pairs = lines.map((line, at) => {
    const pair = /^\s*([\w-]+)\s*[:=]\s*(.*?)\s*$/.exec(line)?.slice(1);
    if (!pair) throw refusal("usage", `Line ${at + 1} of the credentials has no name.`, "Write each as Name: value.");
    return pair;
  });
  return Object.fromEntries(pairs);
}

function connectionOf(field: Fields): object {
  const [target, secrets] = [field("target").trim(), pairsOf(field("secrets"))];
  // Through a shell, so that quotes in the command mean what they do in a terminal.
  const command = /["'\\]/.test(target) ? ["sh", "-c", `exec ${target}`] : target.split(/\s+/);
  return /^https?:/i.test(target) ? { url: target, headers: secrets } : { command, env: secrets };
}

function askConnection(project: string): void {
  showForm(
    { title: "Add a connection", submit: "Add" },
    <>
      <Field label="Name" hint="its tools appear as name__tool">
        <input name="name" required placeholder="tracker" />
      </Field>
      <Field label="URL or command" hint="a command runs on this machine">
        <input name="target" required placeholder="https://mcp.example.com/mcp" />
      </Field>
      <Field label="Credentials" hint="headers or variables, one a line; agents never see them">
        <textarea
          class="mono"
          name="secrets"
          rows={2}
          placeholder="Authorization: Bearer …"
          autocomplete="off"
          spellcheck={false}
        />
      </Field>
    </>,
    (field) => act(project, "addConnection", { name: field("name"), ...connectionOf(field) }),
  );
}

function Connections({ connections }: Hub): JSX.Element {
  const project = useProject();
  const check = async (name: string): Promise<string> => {
    const { tools, error } = await act(project, "checkConnection", { name });
    if (error) throw refusal("connection", `${name} does not work: ${error}`, "Check its address and credentials.");
    return `${name} offers ${plural(tools.length, "tool")}.`;
  };
  const remove = (name: string): void =>
    ask({
      title: `Remove ${name}`,
      explanation: "Its credentials are deleted too.",
      submit: "Remove",
      run: () => act(project, "removeConnection", { name }),
    });
  return (
    <Section
      title="Connections"
      hint="Add an MCP server once, and the whole hub gets its tools."
      tools={<Button icon={Plus} label="Add connection" run={() => askConnection(project)} />}
    >
      <ul class="panel rows">
        {connections.length === 0 && <li class="faint">No connections yet.</li>}
        {connections.map(({ name, transport, target }) => (
          <Setting key={name} name={name} hint={`${transport} · ${target}`}>
            <div class="row">
              <Button label="Test" run={() => check(name)} />
              <Button look="icon" icon={Trash2} label={`Remove ${name}`} run={() => remove(name)} />
            </div>
          </Setting>
        ))}
      </ul>
    </Section>
  );
}

function askAddress(project: string, { name, publicUrl }: Hub): void {
  showForm(
    { title: "The hub's name and address", submit: "Save" },
    <>
      <Field label="Name">
        <input name="name" defaultValue={name} />
      </Field>
      <Field label="Public URL" hint="if a proxy or a mesh gives it one">
        <input name="url" type="url" defaultValue={publicUrl ?? ""} placeholder="https://team.example.com" />
      </Field>
    </>,
    (field) =>
      act(project, "hubSettings", {
        name: field("name"),
        publicUrl: field("url") === (publicUrl ?? "") ? undefined : field("url"),
      }),
  );
}

export function HubSettings(): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "hub");
  const hub = loaded.view;
  if (!hub) return <Pending of={loaded} />;
  return (
    <>
      <Section
        title="Hub"
        hint={
          hub.served ? "Where guests connect." : "Guests can connect once team serve runs in this project's folder."
        }
      >
        <ul class="panel rows">
          <Setting name={hub.name} hint={`${hub.url}/mcp`}>
            <Button label="Change" run={() => askAddress(project, hub)} />
          </Setting>
          <Setting
            name="Tunnel"
            hint={hub.tunnel ?? "A public address from cloudflared, for guests only. The board stays private."}
          >
            <Switch label="Tunnel" on={hub.tunnel !== null} set={(on) => act(project, "tunnel", { on })} />
          </Setting>
        </ul>
      </Section>
      <Connections {...hub} />
    </>
  );
}
