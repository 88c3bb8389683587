/** One line of anyone's text, safe inside a table cell, a link label or a heading. */
export function inline(text: string): string {
  if (!/[^a-z\d ,.-]| {2}/i.test(text)) return text;
  return text.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\\`*_[\]<>|~&$]/g, "\\$&");
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** A code span for a table cell or a line of prose. */
export function code(text: string): string {
  const ticks = "`".repeat(longestBacktickRun(text) + 1);
  const pad = ticks.length > 1 ? " " : "";
  return `${ticks}${pad}${text.replace(/\s+/g, " ")}${pad}${ticks}`;
}

/** A fenced block that nothing inside it can close. */
export function fence(text: string, language = "text"): string {
  const ticks = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${ticks}${language}\n${text.replace(/\n$/, "")}\n${ticks}`;
}

/** Anyone's Markdown, set apart so that it cannot pass for a heading of the page around it. */
export function quote(text: string): string {
  return text
    .trim()
    .split(/\r\n|[\r\n\u2028\u2029]/)
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");
}

const VERBATIM = "verbatim";

/** What Markdown would take for HTML or for a link's definition: both vanish, and reach beyond their quote. */
const LIVE = /<[!?/]|<[a-z](?![a-z+.-]+:)|\]:/i;

/** A quote for a page that a forge renders. Where the text could hide itself or what follows, it is shown as typed. */
export function inertQuote(text: string): string {
  return quote(LIVE.test(text) || text.includes(`\`${VERBATIM}`) ? fence(text.trim(), VERBATIM) : text);
}

/** The text that either kind of quote was made from. */
export function unquote(quoted: string): string {
  const text = quoted.replace(/^> ?/gm, "").trimEnd();
  const inside = text.slice(text.indexOf("\n") + 1, text.lastIndexOf("\n"));
  return text === fence(inside, VERBATIM) ? inside : text;
}

export function link(label: string, path: string): string {
  return `[${inline(label)}](${path.replace(/[^\w./-]/gu, (sign) => percentEncode(sign))})`;
}

function percentEncode(sign: string): string {
  return Buffer.from(sign).toString("hex").toUpperCase().replace(/../g, "%$&");
}

/** Cells are Markdown already; a pipe left inside a code span is escaped here. */
export function table(header: string[], rows: string[][]): string {
  const cell = (text: string): string => (text.includes("|") ? text.replace(/(?<!\\)\|/g, "\\|") : text);
  const line = (cells: string[]): string => `| ${cells.map(cell).join(" | ")} |`;
  return [line(header), line(header.map(() => "---")), ...rows.map(line)].join("\n");
}
