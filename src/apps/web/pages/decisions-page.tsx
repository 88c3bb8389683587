import { Plus, Scale } from "lucide-preact";
import type { JSX } from "preact";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { useProject } from "../data/project.ts";
import { Button, Field } from "../ui/controls.tsx";
import { showForm } from "../ui/dialog.tsx";
import { Ago } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";

function askDecision(project: string): void {
  showForm(
    { title: "Record a decision", submit: "Record" },
    <>
      <Field label="Decision">
        <input name="text" required />
      </Field>
      <Field label="Why">
        <textarea name="why" rows={4} required />
      </Field>
    </>,
    (field) => act(project, "decide", { text: field("text"), why: field("why") }),
  );
}

export function DecisionsPage(): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "decisions");
  const decisions = loaded.view;
  return (
    <Page
      title="Decisions"
      tools={<Button look="primary" icon={Plus} label="New decision" run={() => askDecision(project)} />}
    >
      {!decisions && <Pending of={loaded} />}
      {decisions?.length === 0 && (
        <Empty
          icon={Scale}
          title="No decisions yet"
          hint="What is decided here, and why, is kept in the repository for every agent to read."
        />
      )}
      {Boolean(decisions?.length) && (
        <ul class="panel rows">
          {decisions?.map(({ heading, by, time, why }) => (
            <li class="stack tight" key={heading}>
              <div class="row">
                <div class="grow strong">
                  <Markdown text={heading} />
                </div>
                <span class="muted">{by}</span>
                <Ago time={time} />
              </div>
              <div class="muted">
                <Markdown text={why} />
              </div>
            </li>
          ))}
        </ul>
      )}
    </Page>
  );
}
