import MarkdownIt from "markdown-it";
import { parseDocument } from "yaml";
import { isTaskId } from "#core/ledger/task-id.ts";

export interface OldBrief {
  /** From the line `# ID · title`. */
  heading: { id?: string; title?: string };
  /** By key in lower case, without quotes and comments. */
  fields: Map<string, string>;
  /** The header's lines as they were written, by key. */
  written: Map<string, string>;
  /** All but the title line and the header. */
  body: string;
}

const KEYS = "id|title|task|agent|issue|category|change|specs|anchor|deltas|phase|branch|deps|status|budget|grant";
const KNOWN_FIELD = new RegExp(`^(${KEYS})[ \\t]*:`, "im");
const FIELD = /^([a-z][\w-]*)[ \t]*:(?!\/\/)(.*)$/is;

/** The three places of a header: front matter, a fenced block, and bare lines. */
const FRONT_MATTER = /^\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)/s;
const FENCED = /^\s*(?:```|~~~)(?!(?:ba)?sh)[^\n]*\n(.*?\n)(?:```|~~~)[ \t]*(?:\n|$)/s;
const BARE_LINES = /^\s*((?:[a-z][\w-]*[ \t]*:.*(?:\n|$)(?:[ \t]+\S.*\n)*)+)/i;

const markdown = new MarkdownIt("commonmark").disable("inline");

/** A header only looks like YAML: `specs: auth#Login`, `issue: #12` and `title: Fix: bug #3` are whole values. */
function fieldValue(key: string, typed: string): string {
  if (/^\s*["']/.test(typed)) {
    const quoted = parseDocument(typed.trim(), { schema: "failsafe" });
    if (quoted.errors.length === 0 && typeof quoted.toJS() === "string") return quoted.toJS();
  }
  const comment = key === "title" ? /\s{2,}#\s.*/g : /\s+#(?!\d).*/g;
  const text = typed.trimStart().replace(/^#\s.*/, "");
  return text
    .replace(comment, "")
    .replace(/^[>|]-?\n/, "")
    .replace(/\s+/g, " ")
    .trim();
}

function readHeader(header: string, { fields, written }: OldBrief): void {
  for (const entry of header.trimEnd().split(/\n(?=[^\s-])/)) {
    const [, name, value = ""] = FIELD.exec(entry) ?? [];
    const key = name?.toLowerCase() ?? "";
    if (key && !fields.has(key)) {
      fields.set(key, fieldValue(key, value));
      written.set(key, entry);
    } else if (entry.trim()) written.set(entry, entry);
  }
}

/** The id and the title in `# ID · title`, as reports and briefs begin. */
export function splitHeading(line: string): OldBrief["heading"] {
  const [, id = "", title] = /^(\S+?)\s*·\s*(.*)$/.exec(line) ?? [];
  return isTaskId(id) ? { id, title } : { title: line };
}

/** Acceptance is found by its English heading. */
function withAcceptanceHeading(body: string): string {
  const lines = body.split("\n");
  const tokens = markdown.parse(body, {});
  for (const [at, { type, map }] of tokens.entries()) {
    if (
      type !== "heading_open" ||
      !map ||
      !/^[^\p{L}]*([一二三四五六七八九十]、\s*)?验收/u.test(tokens[at + 1]?.content ?? "")
    ) {
      continue;
    }
    lines[map[0]] = (lines[map[0]] ?? "").replace(/^\s*#*\s*/, "$&Acceptance · ");
  }
  return lines.join("\n");
}

export function readOldBrief(text: string): OldBrief {
  const brief: OldBrief = { heading: {}, fields: new Map(), written: new Map(), body: text };
  const takeHeader = (style: RegExp): boolean => {
    const [whole = "", header = ""] = style.exec(brief.body) ?? [];
    if (!KNOWN_FIELD.test(header)) return false;
    readHeader(header, brief);
    brief.body = brief.body.slice(whole.length);
    return true;
  };
  takeHeader(FRONT_MATTER);
  const [titleLine, title] = /^\s*#[^\S\n]+(.*)\n?/.exec(brief.body) ?? [];
  if (titleLine && title && !/^(acceptance|验收)/i.test(title)) {
    brief.heading = splitHeading(title.trim());
    brief.body = brief.body.slice(titleLine.length);
  }
  [FRONT_MATTER, FENCED, BARE_LINES].some(takeHeader);
  return { ...brief, body: withAcceptanceHeading(brief.body).replace(/^\s*\n/, "") };
}
