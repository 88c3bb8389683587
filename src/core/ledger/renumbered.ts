import { basename } from "node:path";
import { inline, link } from "#system/markdown.ts";

/** A report, thread or review record with its task's new id in the places that name the task itself. */
export function renumberedRecord(text: string, id: string, briefFile: string): string {
  const links = `${link("brief", `../tasks/${basename(briefFile)}`)} and the ${link("worker's claim", `../reports/${id}.md`)}`;
  return text
    .replace(/^(---\r?\ntask: ).*/, `$1${id}`)
    .replace(/^# \S+ · /m, `# ${inline(id)} · `)
    .replace(/^(What `team` ran .*)\[brief\]\(\S+\) and the \[worker's claim\]\(\S+\)/m, `$1${links}`);
}
