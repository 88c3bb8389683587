import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const renderer = signal<typeof import("./render-markdown.ts") | undefined>(undefined);

/** Shows plain text until the renderer has loaded. With `breaks`, a line end is kept, as people expect of chat. */
export function Markdown({ text, breaks = false }: { text: string; breaks?: boolean }): JSX.Element {
  const ref = useRef<HTMLDivElement>(null);
  const loaded = renderer.value;
  useLayoutEffect(() => {
    ref.current?.replaceChildren(loaded?.renderMarkdown(text, breaks) ?? text);
    if (!loaded) import("./render-markdown.ts").then((module) => (renderer.value = module));
  }, [text, breaks, loaded]);
  return <div ref={ref} class={loaded ? "markdown" : "markdown raw"} />;
}
