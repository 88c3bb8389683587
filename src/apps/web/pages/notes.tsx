import { Pencil, Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import type { ContextNote } from "#core/mail/context.ts";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { Button, Field } from "../ui/controls.tsx";
import { ask, showForm } from "../ui/dialog.tsx";
import { Ago } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";
import { Pending } from "../ui/states.tsx";

function askNote(project: string, note?: ContextNote): void {
  showForm(
    { title: "Shared note", submit: "Save" },
    <>
      <Field label="Name">
        <input name="key" required readOnly={Boolean(note)} defaultValue={note?.key} placeholder="goal" />
      </Field>
      <Field label="Text">
        <textarea name="text" rows={5} required defaultValue={note?.text} />
      </Field>
    </>,
    (field) => act(project, "writeNote", { key: field("key"), text: field("text") }),
  );
}

export function SharedNotes(): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "notes");
  const remove = (key: string): void =>
    ask({ title: `Remove the note ${key}`, submit: "Remove", run: () => act(project, "writeNote", { key, text: "" }) });
  return (
    <Section
      title="Shared notes"
      hint="Short facts that every seat can read and write."
      tools={<Button icon={Plus} label="Add note" run={() => askNote(project)} />}
    >
      {loaded.view ? (
        <ul class="panel rows">
          {loaded.view.length === 0 && <li class="faint">No notes yet.</li>}
          {loaded.view.map((note) => (
            <li class="row" key={note.key}>
              <div class="grow">
                <p class="row wrap">
                  <b>{note.key}</b> <span class="faint">{note.by}</span> <Ago time={note.time} />
                </p>
                <Markdown text={note.text} breaks />
              </div>
              <Button look="icon" icon={Pencil} label={`Edit ${note.key}`} run={() => askNote(project, note)} />
              <Button look="icon" icon={Trash2} label={`Remove ${note.key}`} run={() => remove(note.key)} />
            </li>
          ))}
        </ul>
      ) : (
        <Pending of={loaded} />
      )}
    </Section>
  );
}
