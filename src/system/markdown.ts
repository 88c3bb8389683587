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
