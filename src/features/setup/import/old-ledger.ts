import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { idKey, isTaskId, namesTask } from "#core/ledger/task-id.ts";
import { DOCS_FOLDER } from "#core/project/ledger-paths.ts";
import { listFolder } from "#system/files.ts";
import { type Problem, problemsOf, refuseAny } from "#system/problems.ts";
import { type Row, readOldBoard } from "./old-board.ts";
import { type OldBrief, readOldBrief } from "./old-brief.ts";
import { ARCHIVE, bare, readOldFile, type Unmapped } from "./old-project.ts";

/** All that the old ledger has under one id. */
export interface OldTask {
  id: string;
  rows: Row[];
  briefs: (OldBrief & { file: string })[];
  labels: string[];
  /** Its reports, reviews and their evidence, where they are after the import. */
  records: string[];
}

/** The old ledger's files and tasks. Paths are relative to the checkout. */
export class OldLedger {
  readonly root: string;
  readonly folder: string;
  /** Where the old board is after the import. */
  board = "";
  readonly tasks = new Map<string, OldTask>();
  readonly unmapped: Unmapped[] = [];
  /** Originals that go to the archive, with their new paths. */
  readonly moves = new Map<string, string>();

  constructor(root: string, folder: string) {
    this.root = root;
    this.folder = folder;
    this.#readBoard();
    this.#readBriefs();
    this.#readLabels();
  }

  /** Plans to move a file out of the new ledger's way, if it is in it, and gives its path after the import. */
  keep(file: string): string {
    if (this.folder !== DOCS_FOLDER) return file;
    this.moves.set(file, ARCHIVE + file.slice(DOCS_FOLDER.length));
    return this.moves.get(file) as string;
  }

  /** A path within the old ledger, if there is such a file. */
  find(name: string): string | undefined {
    const file = join(this.folder, name);
    return existsSync(join(this.root, file)) ? file : undefined;
  }

  /** A subfolder's Markdown files, and everything else in it. */
  list(name: string): { pages: string[]; others: string[] } {
    const folder = join(this.folder, name);
    const files = listFolder(join(this.root, folder)).map((file) => join(folder, file));
    const isPage = (file: string): boolean =>
      /\.md$/i.test(file) && statSync(join(this.root, file), { throwIfNoEntry: false })?.isFile() === true;
    return { pages: files.filter(isPage).sort(), others: files.filter((file) => !isPage(file)).sort() };
  }

  task(id: string): OldTask | undefined {
    return this.tasks.get(idKey(id));
  }

  /** Ids and seats both may hold dots and hyphens, so a name belongs to the longest known id that it starts with. */
  owner(name: string): OldTask | undefined {
    const stem = name.replace(/\.(md|log)$/i, "");
    const ends = [...stem.matchAll(/-|$/g)].map(({ index }) => index).reverse();
    return ends.map((end) => this.task(stem.slice(0, end))).find(Boolean);
  }

  #add(id: string): OldTask {
    const task = this.task(id) ?? { id, rows: [], briefs: [], labels: [], records: [] };
    this.tasks.set(idKey(id), task);
    return task;
  }

  #readBoard(): void {
    const file = this.find("BOARD.md");
    if (!file) return;
    this.board = this.keep(file);
    const { rows, unmapped } = readOldBoard(readOldFile(this.root, file), this.board);
    for (const row of rows) this.#add(row.id).rows.push(row);
    this.unmapped.push(...unmapped);
  }

  #readBriefs(): void {
    const { pages, others } = this.list("tasks");
    const problems: Problem[] = [];
    for (const file of others) this.unmapped.push({ file, message: "This is not a brief." });
    for (const file of pages) {
      try {
        const brief = { ...readOldBrief(readOldFile(this.root, file)), file: this.keep(file) };
        const name = basename(file);
        const stated = [brief.fields.get("task"), brief.fields.get("id"), brief.heading.id].map(bare).filter(isTaskId);
        // A brief that was copied from another may still have that one's header.
        const id = stated.find((each) => namesTask(name, each)) ?? this.owner(name)?.id ?? stated[0];
        if (id) this.#add(id).briefs.push(brief);
        else this.unmapped.push({ file: brief.file, message: "This file names no task, and no row names it." });
      } catch (error) {
        problems.push(...problemsOf(error));
      }
    }
    refuseAny(problems);
  }

  #readLabels(): void {
    const file = this.find("task-labels.tsv");
    if (!file) return;
    const rows = readOldFile(this.root, file).split("\n");
    const kept = this.keep(file);
    for (const [at, row] of rows.entries()) {
      const [kind, id = "", label = ""] = row.split("\t").map((cell) => cell.trim());
      const task = kind === "task" && label ? this.task(id) : undefined;
      task?.labels.push(label);
      if (task || kind === "label" || /^\s*(#|$)/.test(row)) continue;
      this.unmapped.push({ file: kept, line: at + 1, message: "This line gives no label to a known task." });
    }
    if (rows.some((row) => row.startsWith("label\t"))) {
      this.unmapped.push({ file: kept, message: "Labels have no colours or weights now." });
    }
  }
}
