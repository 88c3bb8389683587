import { renderMarkdown } from "../ui/render-markdown.ts";

const segmenter = new Intl.Segmenter(undefined, { granularity: "sentence" });

/** A message as it should be spoken: no markup, no code or addresses, and in pieces that an engine makes quickly. */
export function sentencesOf(markdown: string): string[] {
  const page = renderMarkdown(markdown, false);
  for (const block of page?.querySelectorAll("pre, table") ?? []) {
    block.replaceWith(`\nThere is ${block.tagName === "PRE" ? "code" : "a table"} in the chat.\n`);
  }
  for (const paragraph of page?.querySelectorAll("p") ?? []) {
    paragraph.textContent = paragraph.textContent.replaceAll("\n", " ");
  }
  const text = (page?.textContent ?? "").replace(/https?:\/\/\S*[^\s.,;:!?)]/g, "a link");
  return [...segmenter.segment(text)]
    .flatMap(({ segment }) => segment.match(/.{1,300}(?:\s|$)|.{1,300}/gu) ?? [])
    .map((sentence) => sentence.trim())
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}
