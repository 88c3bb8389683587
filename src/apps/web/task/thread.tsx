import type { JSX } from "preact";
import type { TaskView } from "#apps/server/board/contract.ts";
import { act } from "../data/api.ts";
import { useProject } from "../data/project.ts";
import { Avatar } from "../ui/badges.tsx";
import { Form } from "../ui/controls.tsx";
import { Ago } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";

const VERBS = { note: "noted", question: "asked", answer: "answered", rework: "sent it back" };

export function Thread({ task, thread }: TaskView): JSX.Element {
  const project = useProject();
  return (
    <Section title="Thread">
      {thread.map(({ id, from, kind, time, text }) => (
        <div class="post" key={id}>
          <p class="row">
            <Avatar name={from} /> <b>{from}</b> <span class="muted">{VERBS[kind]}</span> <Ago time={time} />
          </p>
          <Markdown text={text} breaks />
        </div>
      ))}
      <Form inline minor submit="Add note" run={(field) => act(project, "note", { id: task.id, text: field("text") })}>
        <textarea name="text" rows={1} required aria-label="Note" placeholder="Leave a note…" />
      </Form>
    </Section>
  );
}
