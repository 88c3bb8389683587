import { readSeat } from "#core/crew/seat-record.ts";
import { sameId } from "#core/ledger/task-id.ts";
import { readMailFiles } from "#core/mail/mail-files.ts";
import { mailFolder } from "#core/mail/mailbox.ts";
import { checkText } from "#core/mail/notes.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import { writeJson } from "#system/files.ts";

/** What an agent that read a change makes of it. It is kept in its mail folder, which is all that a sandbox allows. */
export interface Opinion {
  launch: string;
  verdict: "accept" | "send-back";
  text: string;
}

export function opinionFolder(project: Project, seat: string): string {
  return mailFolder(project, seat, "opinion");
}

export function opinionOf(project: Project, { seat, launch }: { seat: string; launch: string }): Opinion | undefined {
  const opinions = readMailFiles<Opinion>(project, opinionFolder(project, seat), ["launch", "verdict", "text"]);
  return opinions.find((opinion) => opinion.launch === launch);
}

/** Stores the caller's opinion if it was started to read this task, and says whether it was. */
export function giveOpinion(project: Project, id: string, verdict: Opinion["verdict"], text: string): boolean {
  const seat = project.actor.name;
  const record = readSeat(project, seat);
  if (record?.purpose !== "review" || record.released || !sameId(record.task ?? "", id)) return false;
  checkText(text);
  const opinion: Opinion = { launch: record.launch, verdict, text: projectRedactor(project)(text) };
  writeJson(`${opinionFolder(project, seat)}/latest.json`, opinion);
  return true;
}
