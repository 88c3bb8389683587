import { writeJson } from "#system/files.ts";
import { timeId } from "#system/ids.ts";
import { refuse } from "#system/problems.ts";
import { timestamp } from "#system/text.ts";
import type { Project } from "../project/project.ts";
import { readMailFiles } from "./mail-files.ts";
import { mailFolder, mailSeats } from "./mailbox.ts";

const LONGEST_NOTE = 4000;

/** A short note that every seat can read and write. */
export interface ContextNote {
  key: string;
  text: string;
  by: string;
  time: string;
  revision: string;
}

/** Each seat writes only its own folder, and the newest version of a key wins. */
export function readContext(project: Project): ContextNote[] {
  const versions = mailSeats(project)
    .flatMap((by) =>
      readMailFiles<ContextNote>(project, mailFolder(project, by, "context"), ["key", "text", "revision"]).map(
        (note) => ({ ...note, by }),
      ),
    )
    .sort((a, b) => (a.revision < b.revision ? -1 : 1));
  return [...new Map(versions.map((note) => [note.key, note])).values()].filter((note) => note.text !== "");
}

export function requireNote(project: Project, key: string): ContextNote {
  const fix = "See them all: team context";
  return (
    readContext(project).find((note) => note.key === key.toLowerCase()) ??
    refuse("unknown-note", `There is no shared note ${key}.`, fix)
  );
}

/** An empty text removes the note. */
export function writeContext(project: Project, typedKey: string, text: string): ContextNote {
  const key = typedKey.toLowerCase();
  if (!/^[a-z0-9][\w.-]{0,63}$/.test(key)) {
    refuse(
      "invalid-key",
      `${typedKey} cannot name a note.`,
      "Use up to 64 letters, digits, dots, hyphens and underscores.",
    );
  }
  if (text.length > LONGEST_NOTE) {
    refuse(
      "too-large",
      `A shared note holds up to ${LONGEST_NOTE} characters.`,
      "Put the rest in a file, and name that.",
    );
  }
  const note = { key, text: text.trim(), by: project.actor.name, time: timestamp(), revision: timeId() };
  writeJson(mailFolder(project, note.by, "context", `${key}.json`), note);
  return note;
}
