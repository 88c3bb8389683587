import { rmdirSync } from "node:fs";
import { dirname } from "node:path";
import { findTask } from "#core/ledger/ledger.ts";
import { isOpen } from "#core/ledger/task.ts";
import { readMailFile } from "#core/mail/mail-files.ts";
import { type Message, mailFolder, mailSeats } from "#core/mail/mailbox.ts";
import { listFolder, removeFile } from "#system/files.ts";
import { isOlder, pathsIn, type Spare, type Sweep } from "./spare.ts";

function removeMessage(file: string): void {
  removeFile(file);
  try {
    rmdirSync(dirname(file));
  } catch {
    // It holds others. Listing them after each removal would take quadratic time.
  }
}

/** Acknowledged mail, but for what is still asked, or is about an open task. */
export function spareMail({ project, ledger, cutoff }: Sweep): Spare[] {
  const seats = mailSeats(project);
  // A message that is still in an outbox would be delivered again once its acknowledgement is gone.
  const pending = new Set(
    seats.flatMap((seat) => ["out", "asked"].flatMap((box) => listFolder(mailFolder(project, seat, box)))),
  );
  const matters = ({ id, task }: Message): boolean => {
    const about = typeof task === "string" ? findTask(ledger, task) : undefined;
    return pending.has(`${id}.json`) || (about !== undefined && isOpen(about));
  };
  return seats
    .flatMap((seat) => pathsIn(mailFolder(project, seat, "done")))
    .flatMap(pathsIn)
    .filter((name) => name.endsWith(".json") && isOlder(name, cutoff))
    .flatMap((name): Spare[] => {
      const message = readMailFile<Message>(project, name, ["id"]);
      return message && !matters(message) ? [{ kind: "mail", name, remove: () => removeMessage(name) }] : [];
    });
}
