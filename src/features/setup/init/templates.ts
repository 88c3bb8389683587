import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeBoard } from "#core/ledger/board-file.ts";
import { EMPTY_DECISIONS } from "#core/ledger/decisions.ts";
import { readLedger } from "#core/ledger/ledger.ts";
import { BOARD_FILE, DECISIONS_FILE, DOCS_FOLDER, LEDGER_PATHS } from "#core/project/ledger-paths.ts";
import { openProject } from "#core/project/project.ts";
import { createAtomic, ifPresent, listFolder } from "#system/files.ts";
import { refuse } from "#system/problems.ts";
import { packagePath } from "#system/self.ts";
import { some } from "#system/text.ts";
import { hasOwnBoard } from "../import/old-project.ts";
import type { Change } from "./change.ts";

const PROTOCOL_FILE = `${DOCS_FOLDER}/PROTOCOL.md`;

export function template(name: string): string {
  return readFileSync(packagePath("templates", name), "utf8");
}

/** Creates a file, unless the project has it. */
export function newFile(root: string, path: string, about: string, text: string): Change[] {
  if (existsSync(join(root, path))) return [];
  return [{ path, action: "create", about, apply: () => createAtomic(join(root, path), text) }];
}

function newBoard(root: string): Change[] {
  if (existsSync(join(root, BOARD_FILE))) return [];
  const apply = async (): Promise<void> => {
    const project = await openProject({ cwd: root });
    await writeBoard(project, await readLedger(project));
  };
  return [{ path: BOARD_FILE, action: "create", about: "the board, generated from the tasks", apply }];
}

export function ledgerPages(root: string): Change[] {
  return [
    ...newBoard(root),
    ...newFile(root, PROTOCOL_FILE, "the rules that every agent follows", template("PROTOCOL.md")),
    ...newFile(root, `${DOCS_FOLDER}/ROADMAP.md`, "goals and milestones, for you to fill in", template("ROADMAP.md")),
    ...newFile(root, DECISIONS_FILE, "what was decided, and why", EMPTY_DECISIONS),
  ];
}

/** A file that stands where this folder, or one above it, must be. */
export function fileInTheWay(root: string, folder: string): string | undefined {
  const paths = folder.split("/").map((_name, at, names) => names.slice(0, at + 1).join("/"));
  return paths.find((path) => ifPresent(() => statSync(join(root, path)))?.isDirectory() === false);
}

/** For a repository with no config. Landings commit all of docs/team, so it cannot be shared with other pages. */
export function refuseForeignLedger(root: string, again: string): void {
  const moveAside = (path: string, message: string): never =>
    refuse(
      "foreign-ledger",
      `${message} Nothing was changed.`,
      `The ledger needs that folder to itself. Move what is there, then start again: mv ${path} ${path}-old && ${again}`,
    );
  for (const folder of LEDGER_PATHS) {
    const file = fileInTheWay(root, folder);
    if (file) moveAside(file, `${file} is a file, and the ledger goes in ${folder}/.`);
  }
  const names = listFolder(join(root, DOCS_FOLDER));
  if (names.length === 0 || hasOwnBoard(root)) return;
  moveAside(DOCS_FOLDER, `${DOCS_FOLDER} is there already (${some(names, 5)}), and team did not write it.`);
}
