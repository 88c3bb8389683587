import { lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, isInside, writeAtomic } from "#system/files.ts";
import { refuse } from "#system/problems.ts";
import { newlineOf } from "#system/text.ts";
import { type Change, readOwnersFile, withParagraph } from "./change.ts";
import { template } from "./templates.ts";

const FILE = "AGENTS.md";
const [BEGIN, END] = ["<!-- teamsmith:begin -->", "<!-- teamsmith:end -->"];

/** A link to a file that other projects share is not ours to write through. */
export function agentsFileIsElsewhere(root: string): boolean {
  const file = join(root, FILE);
  if (!lstatSync(file, { throwIfNoEntry: false })) return false;
  return !isInside(root, ifPresent(() => realpathSync.native(file)) ?? "");
}

function markerOffsets(text: string, marker: string): number[] {
  // The bash teamsmith once went by the name pi-team.
  const either = marker.replace("teamsmith", "(?:teamsmith|pi-team)");
  return [...text.matchAll(new RegExp(`(?<=^\ufeff?[ \\t]*)${either}(?=[ \\t]*$)`, "gm"))].map(({ index }) => index);
}

export function agentsFileChanges(root: string): Change[] {
  if (agentsFileIsElsewhere(root)) return [];
  const block = `${BEGIN}\n\n${template("agents-block.md")}\n${END}`;
  const old = readOwnersFile(root, FILE);
  const change = (text: string, replaces?: string): Change[] => [
    {
      path: FILE,
      action: old === undefined ? "create" : "update",
      about: "one marked block that points agents at the protocol",
      replaces,
      apply: () => writeAtomic(join(root, FILE), text),
    },
  ];
  if (old === undefined) return change(`# Notes for agents\n\n${block}\n`);

  const [begins, ends] = [markerOffsets(old, BEGIN), markerOffsets(old, END)];
  if (begins.length + ends.length === 0) return change(withParagraph(old, block));
  const [start = 0, end = -1] = [begins[0], ends[0]];
  if (begins.length !== 1 || ends.length !== 1 || end < start) {
    refuse(
      "broken-markers",
      `${FILE} must have ${BEGIN} once, and ${END} once after it.`,
      "Mend or remove those lines, then run the same command again.",
    );
  }
  const after = old.indexOf(">", end) + 1;
  const present = old.slice(start, after);
  // A formatter may have wrapped the block anew.
  if (present.replace(/\s+/g, " ") === block.replace(/\s+/g, " ")) return [];
  return change(old.slice(0, start) + block.replaceAll("\n", newlineOf(old)) + old.slice(after), present);
}
