import { unlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { ifPresent, readText, readUserFile, writeAtomic } from "#system/files.ts";
import { gitList } from "#system/git.ts";
import { HIDDEN } from "#system/redact.ts";
import { readablePath, writablePath } from "./paths.ts";
import { type Tool, tool } from "./tool.ts";

const path = z.string().describe("Relative to the worktree.");

const PAGE_LINES = 500;

function contentOf(file: string): string {
  const text = ifPresent(() => readUserFile(file, "brief"));
  if (text === undefined) throw new Error("There is no such file. See what there is with list_files.");
  return text;
}

export const READING_TOOLS: Tool[] = [
  tool(
    "list_files",
    "List the files in the worktree, or under one folder.",
    z.object({ path: path.default(".") }),
    async (input, { cwd }) => {
      const files = await gitList(cwd, [
        "--literal-pathspecs",
        "ls-files",
        "-z",
        "-co",
        "--exclude-standard",
        "--",
        readablePath(cwd, input.path),
      ]);
      return files.join("\n") || "No files.";
    },
  ),
  tool(
    "read_file",
    `Read up to ${PAGE_LINES} lines of a text file.`,
    z.object({ path, from_line: z.number().default(1) }),
    (input, { cwd }) => {
      const lines = contentOf(readablePath(cwd, input.path)).split(/(?<=\n)/);
      const start = Math.max(0, input.from_line - 1);
      const end = start + PAGE_LINES;
      const more = end < lines.length ? `\n[${lines.length} lines in all. Go on with from_line ${end + 1}.]` : "";
      return lines.slice(start, end).join("") + more || "It is empty.";
    },
  ),
];

export const WRITING_TOOLS: Tool[] = [
  tool(
    "write_file",
    "Create a file, or replace all of one.",
    z.object({ path, content: z.string() }),
    (input, { cwd }) => {
      const file = writablePath(cwd, input.path);
      const old = readText(file);
      if (old !== undefined && input.content.includes(HIDDEN) && !old.includes(HIDDEN)) {
        throw new Error(`${HIDDEN} stands for a secret that this would destroy. Use edit_file on the other parts.`);
      }
      writeAtomic(file, old?.includes("\r\n") ? input.content.replace(/\r?\n/g, "\r\n") : input.content, {
        durable: false,
      });
      return `Wrote ${input.path}.`;
    },
  ),
  tool(
    "edit_file",
    "Replace one exact piece of a file.",
    z.object({ path, old_text: z.string().min(1), new_text: z.string() }),
    (input, { cwd }) => {
      const file = writablePath(cwd, input.path);
      const text = contentOf(file);
      const inStyle = (piece: string): string => (text.includes("\r\n") ? piece.replace(/\r?\n/g, "\r\n") : piece);
      const pieces = text.split(inStyle(input.old_text));
      if (pieces.length !== 2) {
        throw new Error(
          `old_text occurs ${pieces.length - 1} times, and must occur once. Read the file, and quote enough of it.`,
        );
      }
      writeAtomic(file, pieces.join(inStyle(input.new_text)), { durable: false });
      return `Edited ${input.path}.`;
    },
  ),
  tool("delete_file", "Delete one file.", z.object({ path }), (input, { cwd }) => {
    const file = resolve(cwd, input.path);
    writablePath(cwd, file);
    // A link itself goes, and not what it points to.
    unlinkSync(join(writablePath(cwd, dirname(file)), basename(file)));
    return `Deleted ${input.path}.`;
  }),
];
