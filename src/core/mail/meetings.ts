import { join } from "node:path";
import { listFolder } from "#system/files.ts";
import type { Project } from "../project/project.ts";
import { teamHome } from "../project/state-folder.ts";
import { readMailFile } from "./mail-files.ts";

// A meeting belongs to two projects, so its one file lies beside their state folders.

export interface Side {
  /** The project's id. */
  id: string;
  name: string;
  /** How many of the turns it has seen. */
  read: number;
}

export interface Turn {
  kind: "open" | "say" | "propose" | "agree" | "close";
  /** The id of the project that spoke. */
  side: string;
  seat: string;
  time: string;
  text: string;
  /** The proposal that it makes or agrees to, such as P1. */
  proposal?: string;
  why?: string;
  /** The id of the request that made it, which makes no second one. */
  attempt?: string;
  /** For an agreement: its decision in each project that has recorded it, by that project's id. */
  decisions?: Record<string, string>;
}

export interface Meeting {
  id: string;
  topic: string;
  sides: [Side, Side];
  /** How long it may be silent before it expires, in milliseconds. */
  patience: number;
  turns: Turn[];
}

export function meetingsFolder(): string {
  return join(teamHome(), "meetings");
}

/** The name says whose it is, so that no project has to read another's meetings. */
export function meetingFile({ id, sides }: Meeting): string {
  return join(meetingsFolder(), `${id}.${sides[0].id}.${sides[1].id}.json`);
}

/** Oldest first. */
export function meetingsOf(project: Project): Meeting[] {
  return listFolder(meetingsFolder())
    .filter((name) => name.endsWith(".json") && name.includes(`.${project.id}.`))
    .flatMap((name) => readMailFile<Meeting>(project, join(meetingsFolder(), name), ["id", "topic"]) ?? [])
    .sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
}

export function sidesFor({ id }: Project, { sides: [first, second] }: Meeting): { ours: Side; theirs: Side } {
  return first.id === id ? { ours: first, theirs: second } : { ours: second, theirs: first };
}

/** The other side's words that this one has not read. They wait even after the meeting has ended. */
export function unreadTurns(project: Project, meeting: Meeting): Turn[] {
  return meeting.turns
    .slice(sidesFor(project, meeting).ours.read)
    .filter(({ side, text }) => side !== project.id && text);
}

/** Agreements that are not in this project's DECISIONS.md yet. */
export function unrecordedAgreements(project: Pick<Project, "id">, { turns }: Meeting): Turn[] {
  return turns.filter(({ kind, decisions }) => kind === "agree" && !decisions?.[project.id]);
}
