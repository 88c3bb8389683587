import { CircleAlert, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { Problem } from "#system/problems.ts";
import type { Loaded } from "../data/live.ts";

/** A fix ends with its command, where it has one. */
export function Advice({ text }: { text: string }): JSX.Element {
  const [, advice = text, command] = /^(.*: |)((?:team|git|npm) .*)$/s.exec(text) ?? [];
  return (
    <p class="muted">
      {advice}
      {command && <code>{command}</code>}
    </p>
  );
}

export function Problems({ problems }: { problems: Problem[] | undefined }): JSX.Element | null {
  if (!problems?.length) return null;
  return (
    <div class="problems" role="alert">
      {problems.map(({ message, fix, file, line }) => (
        <div class="problem" key={`${file}${message}`}>
          <CircleAlert />
          <div>
            <p>
              {file && <code>{line ? `${file}:${line}` : file}</code>} {message}
            </p>
            <Advice text={fix} />
          </div>
        </div>
      ))}
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  hint?: string;
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, hint, children }: EmptyProps): JSX.Element {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon />
      </span>
      <strong>{title}</strong>
      {hint && <p class="muted">{hint}</p>}
      {children}
    </div>
  );
}

export function Spinner(): JSX.Element {
  return <span class="spinner" aria-hidden="true" />;
}

/** Stands in for a view that has not come, or could not be read. */
export function Pending({ of }: { of?: Loaded<unknown> }): JSX.Element {
  return of?.problems ? (
    <div class="padded">
      <Problems problems={of.problems} />
    </div>
  ) : (
    <div class="empty loading" role="status">
      <Spinner /> Loading…
    </div>
  );
}
