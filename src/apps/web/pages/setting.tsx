import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { attempt } from "../ui/controls.tsx";
import { Spinner } from "../ui/states.tsx";

/** One row of a `panel rows` list: what it is on the left, and its control or value on the right. */
export function Setting(props: { name: string; hint?: string; children: ComponentChildren }): JSX.Element {
  return (
    <li class="setting">
      <div>
        <p>{props.name}</p>
        {props.hint && <p class="faint">{props.hint}</p>}
      </div>
      {props.children}
    </li>
  );
}

export function Switch({ label, on, set }: { label: string; on: boolean; set: (on: boolean) => unknown }): JSX.Element {
  const [busy, setBusy] = useState(false);
  const flip = (): void => {
    if (busy) return;
    setBusy(true);
    attempt(() => set(!on)).then(() => setBusy(false));
  };
  return (
    <div class="row">
      {busy && <Spinner />}
      <button type="button" class="switch" role="switch" aria-label={label} aria-checked={on} onClick={flip} />
    </div>
  );
}
