import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { attempt, Button, Field, type Fields, Form } from "./controls.tsx";

const shown = signal<{ title: string; body: JSX.Element } | undefined>(undefined);

export function showDialog(title: string, body: JSX.Element): void {
  shown.value = { title, body };
}

export function closeDialog(): void {
  shown.value = undefined;
}

interface Question {
  title: string;
  explanation?: string;
  /** Names the text to type. Without it, this is only a confirmation. */
  label?: string;
  optional?: boolean;
  submit: string;
  run: (text: string) => unknown;
}

/** A form that closes after a success, unless `run` has put another dialog in its place. */
export function showForm(
  { title, submit }: Pick<Question, "title" | "submit">,
  fields: JSX.Element,
  run: (field: Fields) => unknown,
): void {
  const finish = async (field: Fields): Promise<unknown> => {
    const own = shown.value;
    const news = await run(field);
    if (shown.value === own) closeDialog();
    return news;
  };
  showDialog(
    title,
    <Form submit={submit} run={finish} buttons={<Button label="Cancel" run={closeDialog} />}>
      {fields}
    </Form>,
  );
}

export function ask({ explanation, label, optional, run, ...names }: Question): void {
  showForm(
    names,
    <>
      {explanation && <p class="muted">{explanation}</p>}
      {label && (
        <Field label={label}>
          <textarea name="text" rows={4} required={!optional} />
        </Field>
      )}
    </>,
    (field) => run(field("text")),
  );
}

export interface Choice {
  label: string;
  hint?: string;
  icon?: JSX.Element;
  run: () => unknown;
}

export function choose(title: string, choices: Choice[]): void {
  const pick = ({ run }: Choice): void => {
    closeDialog();
    attempt(run);
  };
  showDialog(
    title,
    <div class="choices">
      {choices.map((choice) => (
        <button type="button" class="entry" key={choice.label} onClick={() => pick(choice)}>
          {choice.icon} <span class="grow">{choice.label}</span> <span class="faint">{choice.hint}</span>
        </button>
      ))}
    </div>,
  );
}

function Modal({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    const opener = document.activeElement as HTMLElement | null;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, textarea, [type=submit], .choices button")?.focus();
    return () => {
      dialog?.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog ref={ref} aria-label={title} onCancel={closeDialog}>
      <div class="row">
        <h2 class="grow">{title}</h2>
        <Button look="icon" icon={X} label="Close" run={closeDialog} />
      </div>
      {children}
    </dialog>
  );
}

export function Dialogs(): JSX.Element | null {
  const dialog = shown.value;
  return dialog ? (
    <Modal key={dialog} title={dialog.title}>
      {dialog.body}
    </Modal>
  ) : null;
}
