import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { pageTitle } from "../shell/preferences.ts";

interface PageProps {
  title: string;
  /** Before the title. */
  trail?: ComponentChildren;
  tools?: ComponentChildren;
  /** The content takes the whole area, and scrolls by itself. */
  full?: boolean;
  children: ComponentChildren;
}

export function Page({ title, trail, tools, full, children }: PageProps): JSX.Element {
  useLayoutEffect(() => {
    pageTitle.value = title;
  }, [title]);
  return (
    <>
      <header class="bar">
        {trail}
        <h1>{title}</h1>
        <div class="tools">{tools}</div>
      </header>
      {full ? (
        children
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        <div class="scroll" tabIndex={0}>
          <div class="content">{children}</div>
        </div>
      )}
    </>
  );
}

interface SectionProps {
  title: string;
  hint?: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, hint, tools, children }: SectionProps): JSX.Element {
  return (
    <section class="stack" aria-label={title}>
      <div class="row">
        <div class="grow">
          <h2>{title}</h2>
          {hint && <p class="muted">{hint}</p>}
        </div>
        {tools}
      </div>
      {children}
    </section>
  );
}
