import { refuse } from "./problems.ts";

/** The parts of a file, which joined in this order give its exact text. */
export interface FrontMatter {
  opening: string;
  yaml: string;
  closing: string;
  body: string;
}

const OPENING = /^\ufeff?\s*---[ \t]*\r?\n/;
const CLOSING = /^[ \t]*---[ \t]*(?:\r?\n|$)/gm;

export function hasFrontMatter(text: string): boolean {
  return OPENING.test(text);
}

/** Refuses front matter that is there, but in a form in which it would be taken for prose. */
export function checkNotDisguised(text: string): void {
  const start = text.trimStart();
  if (/^---[ \t]*\r(?!\n)/.test(start)) {
    refuse("line-ends", "The file's lines end in CR alone.", "Save it with LF or CRLF line ends.");
  }
  if (/^(`{3}|~{3}).*\r?\n\s*---/.test(start)) {
    refuse("fenced", "The whole file is wrapped in a Markdown code fence.", "Remove the fence's first and last lines.");
  }
}

export function splitFrontMatter(text: string): FrontMatter {
  const opening = OPENING.exec(text)?.[0];
  if (!opening) {
    checkNotDisguised(text);
    refuse(
      "no-front-matter",
      "The file does not start with front matter.",
      "Start it with its fields between --- lines.",
    );
  }
  const rest = text.slice(opening.length);
  // An indented rule closes only an indented block; elsewhere it is part of a value.
  const indent = /[ \t]*(?=---)/.exec(opening)?.[0].length ?? 0;
  for (const closing of rest.matchAll(CLOSING)) {
    if (closing[0].indexOf("-") > indent) continue;
    const body = rest.slice(closing.index + closing[0].length);
    return { opening, yaml: rest.slice(0, closing.index), closing: closing[0], body };
  }
  return refuse("no-front-matter", "The front matter is never closed.", "Add a line of --- after the last field.");
}

export function joinFrontMatter({ opening, yaml, closing, body }: FrontMatter): string {
  return opening + yaml + closing + body;
}
