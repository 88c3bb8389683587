import { signal } from "@preact/signals";
import { CircleCheck, X } from "lucide-preact";
import type { JSX } from "preact";
import type { Problem } from "#system/problems.ts";
import { Problems } from "./states.tsx";

const toasts = signal<{ content: string | Problem[] }[]>([]);

function dismiss(gone: unknown): void {
  toasts.value = toasts.value.filter((shown) => shown !== gone);
}

/** Good news goes by itself. A refusal stays until it is dismissed or the next news comes. */
export function toast(content: string | Problem[]): void {
  const added = { content };
  toasts.value = [...toasts.value.filter((shown) => typeof shown.content === "string").slice(-2), added];
  if (typeof content === "string") setTimeout(dismiss, 5000, added);
}

export function Toasts(): JSX.Element {
  return (
    <section class="toasts" aria-live="polite" aria-label="Notices">
      {toasts.value.map((shown) => (
        <div class="toast" key={shown}>
          {typeof shown.content === "string" ? (
            <p class="row grow">
              <CircleCheck class="tone-good" /> {shown.content}
            </p>
          ) : (
            <Problems problems={shown.content} />
          )}
          <button type="button" class="icon" aria-label="Dismiss" onClick={() => dismiss(shown)}>
            <X />
          </button>
        </div>
      ))}
    </section>
  );
}
