import { statSync } from "node:fs";
import { crc32 } from "node:zlib";
import { createAtomic, readBytes, writeAtomic } from "#system/files.ts";
import { type Cached, isSettled, readCache, stampOf, writeCache } from "#system/stat-cache.ts";
import { BOARD_FILE, DOCS_FOLDER, REVIEWS_FOLDER } from "../project/ledger-paths.ts";
import { ledgerPath, type Project, statePath } from "../project/project.ts";
import { boardSections, type Evidence, renderBoard } from "./board-view.ts";
import type { Ledger } from "./ledger.ts";
import { recordedReview } from "./reviews.ts";
import type { Task } from "./task.ts";

// The checksum travels in the file, so that any clone can tell a hand edit from an older board.
const SEAL = /\n<!-- checksum (\w+) -->\n*$/;

function checksum(board: string | Buffer): string {
  return crc32(board).toString(16);
}

/** A checkout may have given the board a byte-order mark or other line ends, and neither is an edit. */
function plainBytes(bytes: Buffer): Buffer {
  if (bytes[0] !== 0xef && !bytes.includes(0x0d)) return bytes;
  return Buffer.from(
    bytes
      .toString()
      .replace(/^\ufeff/, "")
      .replaceAll("\r\n", "\n"),
  );
}

function isAsGenerated(board: Buffer): boolean {
  const end = board.lastIndexOf("\n<!-- checksum ");
  return end >= 0 && SEAL.exec(board.subarray(end).toString())?.[1] === checksum(board.subarray(0, end));
}

type Shown = NonNullable<ReturnType<Evidence["get"]>>;

/** What the records of these tasks say, from one cache, since a file for each would slow a large board. */
async function recordedEvidence(project: Project, tasks: Task[]): Promise<Evidence> {
  const folder = ledgerPath(project, REVIEWS_FOLDER);
  const cacheFile = statePath(project, "cache", "board.json");
  const cached = new Map(readCache<[string, Cached<Shown | null>][]>(cacheFile));
  const evidence: Evidence = new Map();
  const kept: typeof cached = new Map();
  for (const { id } of tasks) {
    const stats = statSync(`${folder}/${id}.md`, { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    let entry = cached.get(id);
    if (entry?.[0] !== stampOf(stats)) {
      const stamp = isSettled(stats) ? stampOf(stats) : 0;
      const review = await recordedReview(project, id);
      entry = [
        stamp,
        review
          ? { verdict: review.verdict, reason: review.reason, summary: review.summary, approval: review.approval }
          : null,
      ];
    }
    kept.set(id, entry);
    if (entry[1]) evidence.set(id, entry[1]);
  }
  if ([...kept].some(([id, entry]) => cached.get(id) !== entry)) writeCache(cacheFile, [...kept]);
  return evidence;
}

/** `known` holds records that are about to be written. */
export async function boardText(project: Project, ledger: Ledger, known: Evidence = new Map()): Promise<string> {
  const sections = boardSections(ledger);
  const shown = [...sections.open, sections.finished].flatMap((section) => section.shown);
  const started = shown.filter((task) => task.status !== "todo" || task.branch);
  // Any task in review may be held, and so need a person.
  const inReview = ledger.tasks.filter((task) => task.status === "review");
  const recorded = await recordedEvidence(project, [...new Set([...inReview, ...started])]);
  const evidence: Evidence = new Map([...recorded, ...known]);
  const board = renderBoard(ledger, sections, evidence);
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
  const board = Buffer.from(await boardText(project, ledger));
  const old = readBytes(file);
  if (old && plainBytes(old).equals(board)) return;
  // Both sides of a conflict are in git.
  const edited = old && !isAsGenerated(plainBytes(old)) && !/^<{7} /m.test(old.toString());
  if (edited && old.toString().trim()) saveAside(project, old);
  writeAtomic(file, board, { durable: false });
}
