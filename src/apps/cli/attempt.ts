import { renameSync } from "node:fs";
import { join } from "node:path";
import { mailFolder } from "#core/mail/mailbox.ts";
import type { Project } from "#core/project/project.ts";
import { ifPermitted, ifPresent, listFolder, readText, removeFile, writeAtomic } from "#system/files.ts";
import { type Attempt, timeId, timeOfId } from "#system/ids.ts";
import { holderName, holderOf, isAlive } from "#system/processes.ts";
import { ranOutOfRoom } from "./output.ts";

/** Later than this, the same words are a new request. */
const REMEMBERED_MS = 3_600_000;

/** Takes over the file of a killed command that was this same one, and gives its id. */
function takeOver(folder: string, command: string): string | undefined {
  for (const name of listFolder(folder)) {
    if (isAlive(holderOf(name))) continue;
    const [file, id] = [join(folder, name), name.slice(name.lastIndexOf("-") + 1)];
    if (!(Date.now() - timeOfId(id) < REMEMBERED_MS)) removeFile(file);
    else if (readText(file) === command && ifPresent(() => renameSync(file, join(folder, holderName(id))) ?? true)) {
      return id;
    }
  }
  return undefined;
}

/**
 * For a command that adds something. It is on file until it has answered, so that the same command after a kill
 * or a full disk finishes the job and adds nothing twice. `input` is what it read from elsewhere than its arguments.
 */
export function beginAttempt(project: Project, input?: string): Attempt {
  // A sandbox lets a worker write nowhere else.
  const folder = mailFolder(project, project.actor.name, "attempts");
  const command = JSON.stringify([project.actor.task, process.argv.slice(2), input]);
  const attempt: Attempt = { id: timeId() };
  ifPermitted(() => {
    const killed = takeOver(folder, command);
    if (killed) Object.assign(attempt, { id: killed, killedSince: timeOfId(killed) });
    const file = join(folder, holderName(attempt.id));
    if (!killed) writeAtomic(file, command, { durable: false });
    process.once("exit", (code) => code < 128 && !ranOutOfRoom() && removeFile(file));
  });
  return attempt;
}
