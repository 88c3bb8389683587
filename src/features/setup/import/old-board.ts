import MarkdownIt from "markdown-it";
import { STATUSES, type Status } from "#core/ledger/task.ts";
import { isTaskId } from "#core/ledger/task-id.ts";
import { refuse } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import { bare, type Unmapped } from "./old-project.ts";

const COLUMNS = {
  id: /^(id|编号)$/i,
  title: /^(任务|标题|title|task)$/i,
  agent: /^agent$/i,
  branch: /^(分支|branch)$/i,
  deps: /^(依赖|deps|depends)$/i,
  status: /^(状态|status)$/i,
  updated: /^teamsmith updated utc$/i,
};

type Column = keyof typeof COLUMNS;

/** Empty where a cell is empty or missing. */
export interface Row extends Record<Column, string> {
  line: number;
  /** The cells of unknown columns, with their headings. */
  others: [string, string][];
}

const markdown = new MarkdownIt().disable("inline");

export function statusOf(typed: string | undefined): Status | undefined {
  const word = /^[^\p{L}]*([a-z]+)[^\p{L}]*(?:$|[(（])/iu.exec(typed ?? "")?.[1]?.toLowerCase();
  return word === "closed" ? "done" : STATUSES.find((status) => status === word);
}

/** Read in its own table, a row would lose the cells past that table's header. So it gets one that is wide enough. */
function cellsOf(line: string): string[] {
  const width = line.split("|").length;
  const tokens = markdown.parse(`${"| ".repeat(width)}|\n${"|-".repeat(width)}|\n${line.trim()}`, {});
  const cells = tokens.filter(({ type }) => type === "inline").map(({ content }) => content);
  return cells.slice(width, cells.findLastIndex(Boolean) + 1);
}

/** The numbers, from 0, of the lines that are table rows or look like rows that a blank line has cut off. */
function rowLines(text: string, lines: string[]): { rows: number[]; headers: Set<number> } {
  const [rows, headers] = [[] as number[], new Set<number>()];
  for (const { type, map } of markdown.parse(text, {})) {
    const [start = 0, end = 0] = map ?? [];
    if (type === "table_open") headers.add(start);
    if (type === "tr_open") rows.push(start);
    if (!["paragraph_open", "code_block"].includes(type)) continue;
    for (let at = start; at < end; at++) if (/^\s*\|.*[^-:|\s]/.test(lines[at] ?? "")) rows.push(at);
  }
  return { rows, headers };
}

function columnAt(header: string[], column: Column): number {
  return header.findIndex((name) => COLUMNS[column].test(bare(name)));
}

/** A bare `|` in a title pushes the later cells to the right. */
function rejoined(cells: string[], header: string[]): string[] {
  const [title, status] = [columnAt(header, "title"), columnAt(header, "status")];
  const shift = cells.slice(status).findIndex((cell) => statusOf(cell));
  if (shift <= 0 || title > status) return cells;
  return cells.toSpliced(title, shift + 1, cells.slice(title, title + shift + 1).join(" | "));
}

function rowOf(typed: string[], header: string[], line: number): Row {
  const cells = rejoined(typed, header);
  const places = (Object.keys(COLUMNS) as Column[]).map((column) => [column, columnAt(header, column)] as const);
  const known = Object.fromEntries(places.map(([column, at]) => [column, bare(cells[at])])) as Record<Column, string>;
  const others = cells.flatMap((cell, at): Row["others"] =>
    bare(cell) && !places.some(([, place]) => place === at) ? [[header[at] ?? `column ${at + 1}`, cell]] : [],
  );
  const title = bare(known.title) && (cells[columnAt(header, "title")] ?? "");
  return { ...known, id: known.id.replace(/^\[(.+)\]\(.*\)$/, "$1"), title, line, others };
}

/** Every task row, in whichever table it ended up. */
export function readOldBoard(text: string, file: string): { rows: Row[]; unmapped: Unmapped[] } {
  const lines = text.split("\n");
  const found = rowLines(text, lines);
  const [rows, unmapped] = [[] as Row[], [] as Unmapped[]];
  let header: string[] | undefined;
  let amongTasks = false;
  for (const at of found.rows) {
    const [cells, line] = [cellsOf(lines[at] ?? ""), at + 1];
    if ((["id", "title", "status"] as const).every((column) => columnAt(cells, column) >= 0)) {
      [header, amongTasks] = [cells, true];
      continue;
    }
    if (found.headers.has(at)) {
      amongTasks = false;
      unmapped.push({ file, line, message: `The table "${oneLine(cells.join(" | "), 80)}" is not one of tasks.` });
      continue;
    }
    const row = header && rowOf(cells, header, line);
    if (!row || (!amongTasks && !(isTaskId(row.id) && statusOf(row.status)))) continue;
    const isPlaceholder = !row.id && (row.status === "dropped" || !row.title);
    if (isTaskId(row.id)) rows.push(row);
    else if (!isPlaceholder) {
      unmapped.push({ file, line, message: `This row has no valid id: ${oneLine(cells.join(" | "), 160)}` });
    }
  }
  if (!header && found.rows.length > 0) {
    const fix = "Name its columns ID, Title and Status, then run: team import";
    refuse("invalid-board", "BOARD.md has no table of tasks, and only that says which are finished.", fix);
  }
  return { rows, unmapped };
}
