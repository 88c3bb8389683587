import { Check, Copy, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Problem } from "#system/problems.ts";
import { problemsIn } from "../data/api.ts";
import { Problems, Spinner } from "./states.tsx";
import { toast } from "./toasts.tsx";

/** Runs something that the user asked for, and shows what it says or why it was refused. */
export async function attempt(run: () => unknown): Promise<void> {
  try {
    const news = await run();
    if (typeof news === "string") toast(news);
  } catch (error) {
    toast(problemsIn(error));
  }
}

export interface ButtonProps {
  label: string;
  run: () => unknown;
  icon?: LucideIcon;
  /** With `icon`, the label is only a name and a tooltip. */
  look?: "primary" | "quiet" | "icon";
  disabled?: boolean;
}

export function Button({ label, run, icon: Icon, look, disabled }: ButtonProps): JSX.Element {
  const [busy, setBusy] = useState(false);
  const click = async (): Promise<void> => {
    if (busy) return;
    setBusy(true);
    await attempt(run);
    setBusy(false);
  };
  const name = look === "icon" ? label : undefined;
  return (
    <button type="button" class={look} disabled={disabled} aria-label={name} title={name} onClick={click}>
      {busy && Icon ? <Spinner /> : Icon && <Icon />}
      {!name && label}
    </button>
  );
}

/** The named fields of a form, as typed. */
export type Fields = (name: string) => string;

interface FormProps {
  submit: string;
  run: (field: Fields) => unknown;
  children?: ComponentChildren;
  /** More buttons, before the one that submits. */
  buttons?: ComponentChildren;
  inline?: boolean;
  /** Its button is not the one to catch the eye. */
  minor?: boolean;
}

/** Empties itself after a success. After a refusal it says why, and keeps all that was typed. */
export function Form({ submit, run, children, buttons, inline, minor }: FormProps): JSX.Element {
  const [busy, setBusy] = useState(false);
  const [problems, setProblems] = useState<Problem[]>();
  const onSubmit = async (event: JSX.TargetedSubmitEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (busy) return;
    const form = event.currentTarget;
    const data = new FormData(form);
    setBusy(true);
    setProblems(undefined);
    try {
      const news = await run((name) => String(data.get(name) ?? "").replaceAll("\r\n", "\n"));
      if (typeof news === "string") toast(news);
      form.reset();
    } catch (error) {
      setProblems(problemsIn(error));
    }
    setBusy(false);
  };
  const onKeyDown = (event: JSX.TargetedKeyboardEvent<HTMLFormElement>): void => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
  };
  return (
    <form class={inline ? "form inline" : "form"} onSubmit={onSubmit} onKeyDown={onKeyDown}>
      {children}
      <Problems problems={problems} />
      <div class="buttons">
        {buttons}
        <button type="submit" class={minor ? undefined : "primary"}>
          {busy && <Spinner />}
          {submit}
        </button>
      </div>
    </form>
  );
}

export function Field(props: { label: string; hint?: string; children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>
        {props.label} {props.hint && <span class="faint">{props.hint}</span>}
      </span>
      {props.children}
    </label>
  );
}

export function Checkbox({ name, label, hint }: { name: string; label: string; hint?: string }): JSX.Element {
  return (
    <label class="row">
      <input type="checkbox" name={name} />
      <span>
        {label} <span class="faint">{hint}</span>
      </span>
    </label>
  );
}

export function Options({ values }: { values: readonly string[] }): JSX.Element {
  return (
    <>
      {values.map((value) => (
        <option key={value} value={value}>
          {value}
        </option>
      ))}
    </>
  );
}

/** Text that scrolls by itself, so a keyboard must be able to reach it. */
export function Output({ text }: { text: string }): JSX.Element {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
  return <pre tabIndex={0}>{text}</pre>;
}

export function Copyable({ text, label }: { text: string; label: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
  };
  return (
    <div class="copyable">
      <Output text={text} />
      {isSecureContext && <Button look="icon" icon={copied ? Check : Copy} label={`Copy ${label}`} run={copy} />}
    </div>
  );
}
