import parseDiff from "parse-diff";
import { taskDiff, taskRange } from "#core/landing/task-diff.ts";
import { readTask } from "#core/ledger/ledger.ts";
import type { Project } from "#core/project/project.ts";
import { protectionByName } from "#core/review/tamper/protected-paths.ts";
import type { ChangedFile, Diff, DiffLine } from "./contract.ts";

const LINES_A_FILE = 3000;
const LINES_IN_ALL = 30_000;
const LONGEST_LINE = 2000;

function lineOf(change: parseDiff.Change): DiffLine {
  const { type: kind, content } = change;
  if (content.startsWith("\\")) return { kind: "hunk", text: content };
  const text = content.slice(1, LONGEST_LINE) + (content.length > LONGEST_LINE ? " … (cut)" : "");
  if (kind === "normal") return { kind, text, was: change.ln1, now: change.ln2 };
  return { kind, text, [kind === "add" ? "now" : "was"]: change.ln };
}

function fileOf(file: parseDiff.File, protectionOf: (path: string) => ChangedFile["protection"]): ChangedFile {
  const names = [...new Set([file.to, file.from])].filter((name) => name !== "/dev/null");
  const [path = "", from] = names.map((name) => name?.replace(/\\(["\\])/g, "$1"));
  return {
    path,
    from,
    change: file.new ? "new" : file.deleted ? "deleted" : undefined,
    protection: protectionOf(from ?? path) ?? protectionOf(path),
    added: file.additions,
    removed: file.deletions,
    lines: file.chunks.flatMap(({ content, changes }) => [
      { kind: "hunk", text: content } as const,
      ...changes.map(lineOf),
    ]),
    cut: false,
  };
}

/** Protected files that were there before, then new ones, then the rest. */
function rankOf({ protection, change }: ChangedFile): number {
  return protection ? Number(change === "new") : 2;
}

export async function diffView(project: Project, id: string): Promise<Diff | null> {
  const task = await readTask(project, id);
  const range = await taskRange(project, task);
  if (!range) return null;
  const protectionOf = protectionByName(project.config.protect);
  const files = parseDiff(await taskDiff(project, task))
    .map((file) => fileOf(file, protectionOf))
    .sort((a, b) => rankOf(a) - rankOf(b));
  let room = LINES_IN_ALL;
  for (const file of files) {
    file.cut = file.lines.splice(Math.min(room, LINES_A_FILE)).length > 0;
    room -= file.lines.length;
  }
  return { commit: range[1], files };
}
