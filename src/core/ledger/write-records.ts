import { existsSync } from "node:fs";
import { readBytes, writeAtomic } from "#system/files.ts";
import { refuse } from "#system/problems.ts";
import { newlineOf } from "#system/text.ts";
import { withLedgerLock } from "../project/ledger-lock.ts";
import { ledgerPath, type Project, requireBaseCheckout } from "../project/project.ts";
import { journalFile } from "./journal.ts";

/** Changes the ledger's files other than its briefs, under its lock. */
export class RecordWriter {
  readonly project: Project;

  constructor(project: Project) {
    this.project = project;
  }

  write(file: string, text: string): void {
    writeAtomic(ledgerPath(this.project, file), text);
  }

  /** Adds to a log that people also edit, keeping its bytes and its kind of line end. */
  append(file: string, heading: string, text: string): void {
    const old = readBytes(ledgerPath(this.project, file));
    // What is added to UTF-16 would be unreadable.
    if (old?.includes(0)) refuse("not-utf8", `${file} is not UTF-8 text.`, "Save it with the UTF-8 encoding.");
    const start = old?.length ? old : Buffer.from(heading);
    const added = `${start.at(-1) === 0x0a ? "" : "\n"}${text}`.replaceAll("\n", newlineOf(start));
    writeAtomic(ledgerPath(this.project, file), Buffer.concat([start, Buffer.from(added)]));
  }
}

/** Finishes a landing that was killed, where there is one. */
export async function finishLanding(project: Project): Promise<void> {
  if (existsSync(journalFile(project))) await (await import("./write.ts")).writeLedger(project, () => {});
}

/** For a change that BOARD.md does not show, such as a note. It reads no brief, so a large ledger does not slow it. */
export async function writeRecords<T>(project: Project, change: (writer: RecordWriter) => T | Promise<T>): Promise<T> {
  await requireBaseCheckout(project);
  await finishLanding(project);
  return withLedgerLock(project, () => change(new RecordWriter(project)));
}
