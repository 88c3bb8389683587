import { crc32 } from "node:zlib";
import { createAtomic, listFolder, readBytes, writeAtomic } from "#system/files.ts";
import { BOARD_FILE, DOCS_FOLDER, REVIEWS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import { type Evidence, MOST_FINISHED, renderBoard } from "./board-view.ts";
import type { Ledger } from "./ledger.ts";
import { recordedReview } from "./reviews.ts";
import { isOpen, newestFinished } from "./task.ts";

// The checksum travels in the file, so that any clone can tell a hand edit from an older board.
const SEAL = /\n<!-- checksum (\w+) -->\n*$/;

function checksum(board: string): string {
  return crc32(board).toString(16);
}

function isAsGenerated(text: string): boolean {
  const board = text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  const seal = SEAL.exec(board);
  return seal !== null && seal[1] === checksum(board.slice(0, seal.index));
}

/** `known` holds records that are about to be written. */
export async function boardText(project: Project, ledger: Ledger, known: Evidence = new Map()): Promise<string> {
  const records = new Set(listFolder(ledgerPath(project, REVIEWS_FOLDER)));
  const evidence: Evidence = new Map(known);
  for (const task of records.size > 0
    ? [...ledger.tasks.filter(isOpen), ...newestFinished(ledger.tasks, MOST_FINISHED)]
    : []) {
    const review = !known.has(task.id) && records.has(`${task.id}.md`) && (await recordedReview(project, task.id));
    if (review) evidence.set(task.id, review);
  }
  const board = renderBoard(ledger, evidence);
  return `${board}\n<!-- checksum ${checksum(board)} -->\n`;
}

function saveAside(project: Project, bytes: Buffer): void {
  for (let copy = 1; ; copy++) {
    const file = `${DOCS_FOLDER}/BOARD.edited-${copy}.md`;
    if (!createAtomic(ledgerPath(project, file), bytes)) continue;
    project.observer.notice(`BOARD.md is generated, so your edit to it was saved as ${file}. Edit the briefs instead.`);
    return;
  }
}

export async function writeBoard(project: Project, ledger: Ledger): Promise<void> {
  const file = ledgerPath(project, BOARD_FILE);
  const board = await boardText(project, ledger);
  const bytes = readBytes(file);
  const old = bytes?.toString() ?? "";
  if (old.replaceAll("\r\n", "\n") === board) return;
  if (bytes && old.trim() && !isAsGenerated(old)) saveAside(project, bytes);
  writeAtomic(file, board, { durable: false });
}
