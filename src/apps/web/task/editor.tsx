import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useLocation } from "wouter-preact";
import type { TaskView } from "#apps/server/board/contract.ts";
import type { Priority } from "#core/ledger/task.ts";
import { act } from "../data/api.ts";
import { useView } from "../data/live.ts";
import { pagePath, useProject } from "../data/project.ts";
import { stored } from "../data/stored.ts";
import { PRIORITIES } from "../ui/badges.tsx";
import { Button, Field, Form, Options, Output } from "../ui/controls.tsx";
import { splitWords } from "../ui/format.tsx";
import { Page } from "../ui/page.tsx";
import { Pending } from "../ui/states.tsx";
import { Crumb } from "./task-page.tsx";

const BLANK = {
  title: "",
  brief: "",
  accept: "",
  priority: "medium",
  agent: "",
  labels: "",
  deps: "",
  scope: "",
  mayChange: "",
};

type Typed = typeof BLANK;

/** Only the fields that were touched, so that a save leaves the others as they are by then. */
interface Draft extends Partial<Typed> {
  /** The brief as it read when its text was first touched. */
  was?: string;
}

function typedOf({ task, brief }: TaskView): Typed {
  const [labels = "", deps = "", scope = "", mayChange = ""] = [task.labels, task.deps, task.scope, task.mayChange].map(
    (list) => list.join(", "),
  );
  const { title, priority, agent } = task;
  return { title, brief, accept: "", priority, agent: agent ?? "", labels, deps, scope, mayChange };
}

function fieldsOf({ title, priority, agent, labels, deps, scope, mayChange }: Draft): object {
  const lists = Object.entries({ labels, deps, scope, mayChange }).filter(([, typed]) => typed !== undefined);
  return {
    ...Object.fromEntries(lists.map(([name, typed = ""]) => [name, splitWords(typed)])),
    ...{ title, priority: priority as Priority, agent: agent === "" ? null : agent },
  };
}

function TaskFields({ draft, saved }: { draft: Signal<Draft>; saved: Typed }): JSX.Element {
  const seats = useView(useProject(), "crew").view?.seats.map(({ name }) => name) ?? [];
  const title = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => title.current?.focus(), []);
  const bind = (name: keyof Typed): { value: string; onInput: (event: Event) => void } => ({
    value: draft.value[name] ?? saved[name],
    onInput: ({ target }) => {
      const was = name === "brief" ? saved.brief : undefined;
      draft.value = { ...draft.value, was: draft.value.was ?? was, [name]: (target as HTMLInputElement).value };
    },
  });
  const agents = new Set([...seats.filter((name) => name !== "pm"), ...(saved.agent ? [saved.agent] : [])]);
  return (
    <>
      <Field label="Title">
        <input ref={title} required {...bind("title")} />
      </Field>
      <Field label="Brief" hint="Markdown">
        <textarea
          class="mono"
          rows={saved === BLANK ? 9 : 16}
          placeholder="Context, deliverables and boundaries"
          {...bind("brief")}
        />
      </Field>
      {saved === BLANK && (
        <Field label="Acceptance" hint="commands that fail now, and pass once it is done">
          <textarea class="mono" rows={2} placeholder="npm test -- auth" {...bind("accept")} />
        </Field>
      )}
      <div class="fields">
        <Field label="Priority">
          <select {...bind("priority")}>
            <Options values={PRIORITIES} />
          </select>
        </Field>
        <Field label="Agent">
          <select {...bind("agent")}>
            <option value="">Any free seat</option>
            <Options values={[...agents]} />
          </select>
        </Field>
        <Field label="Labels">
          <input placeholder="auth, bug" {...bind("labels")} />
        </Field>
        <Field label="Depends on">
          <input placeholder="T1, T2" {...bind("deps")} />
        </Field>
        <Field label="Scope">
          <input placeholder="src/auth/**" {...bind("scope")} />
        </Field>
        <Field label="Tests it may change">
          <input placeholder="test/login.test.ts" {...bind("mayChange")} />
        </Field>
      </div>
    </>
  );
}

/** The draft lasts until it is saved or discarded, through reloads too. */
function useDraft(id: string): [draft: Signal<Draft>, leave: (...parts: string[]) => void] {
  const project = useProject();
  const [, navigate] = useLocation();
  const draft = stored<Draft>(`draft/${project}/${id}`, {});
  const leave = (...parts: string[]): void => {
    draft.value = {};
    navigate(pagePath(project, ...parts), { replace: true });
  };
  return [draft, leave];
}

export function NewTaskPage(): JSX.Element {
  const project = useProject();
  const [draft, leave] = useDraft("");
  const create = async (): Promise<void> => {
    const { brief, accept } = draft.value;
    const { task } = await act(project, "create", { set: fieldsOf(draft.value), brief, accept });
    leave("tasks", task.id);
  };
  return (
    <Page title="New task" trail={<Crumb label="Board" parts={["board"]} />}>
      <Form submit="Create task" run={create} buttons={<Button label="Discard" run={() => leave("board")} />}>
        <TaskFields draft={draft} saved={BLANK} />
      </Form>
    </Page>
  );
}

export function EditTaskPage({ id }: { id: string }): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "task", id);
  const [draft, leave] = useDraft(id);
  const { view } = loaded;
  const { was, brief: now } = draft.value;
  const save = async (): Promise<void> => {
    const brief = was === undefined || now === undefined ? undefined : { was, now };
    await act(project, "edit", { id, set: fieldsOf(draft.value), brief });
    leave("tasks", id);
  };
  const keepMine = (): void => {
    draft.value = { ...draft.value, was: view?.brief };
  };
  return (
    <Page title="Edit" trail={<Crumb label={id} parts={["tasks", id]} />}>
      {view ? (
        <Form submit="Save" run={save} buttons={<Button label="Discard" run={() => leave("tasks", id)} />}>
          <TaskFields draft={draft} saved={typedOf(view)} />
          {was !== undefined && was !== view.brief && (
            <section class="panel tinted tone-warn" aria-label="The newer brief">
              <div class="panel-head">
                <h2 class="grow">The brief has changed meanwhile</h2>
                <Button label="Keep my text" run={keepMine} />
              </div>
              <div class="panel-body">
                <p>This is how it reads now. Take what you need into your text, then choose to keep it.</p>
                <Output text={view.brief.trim()} />
              </div>
            </section>
          )}
        </Form>
      ) : (
        <Pending of={loaded} />
      )}
    </Page>
  );
}
