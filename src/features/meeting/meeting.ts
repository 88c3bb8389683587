import { join } from "node:path";
import {
  type Meeting,
  meetingFile,
  meetingsFolder,
  meetingsOf,
  sidesFor,
  type Turn,
  unreadTurns,
} from "#core/mail/meetings.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { makeFolder, writeJson } from "#system/files.ts";
import { withLock } from "#system/lock.ts";
import { refuse, USAGE } from "#system/problems.ts";

const LONGEST_TURN = 20_000;

/** Two agents that answer each other could go on for ever. */
const MOST_TURNS = 100;

export type MeetingState = "open" | "closed" | "expired";

/** A meeting as one of its two projects sees it. */
export interface MeetingView {
  id: string;
  topic: string;
  /** The other project's name. */
  with: string;
  state: MeetingState;
  expires: string;
  unread: number;
  /** The proposal that waits for an answer. */
  proposal: { id: string; text: string; ours: boolean } | null;
}

function expiryOf({ turns, patience }: Meeting): number {
  return Date.parse(turns.at(-1)?.time ?? "") + patience;
}

export function stateOf(meeting: Meeting): MeetingState {
  if (meeting.turns.at(-1)?.kind === "close") return "closed";
  return Date.now() < expiryOf(meeting) ? "open" : "expired";
}

/** A proposal stands until it is agreed to, or until either side makes another. */
export function standingProposal({ turns }: Meeting): Turn | undefined {
  const last = turns.findLast(({ proposal }) => proposal);
  return last?.kind === "propose" ? last : undefined;
}

export function viewOf(project: Project, meeting: Meeting): MeetingView {
  const state = stateOf(meeting);
  const standing = state === "open" ? standingProposal(meeting) : undefined;
  return {
    ...{ id: meeting.id, topic: meeting.topic, with: sidesFor(project, meeting).theirs.name, state },
    expires: new Date(expiryOf(meeting)).toISOString(),
    unread: unreadTurns(project, meeting).length,
    proposal: standing?.proposal
      ? { id: standing.proposal, text: standing.text, ours: standing.side === project.id }
      : null,
  };
}

export function requireMeeting(project: Project, id: string): Meeting {
  return (
    meetingsOf(project).find((meeting) => meeting.id === id.toUpperCase()) ??
    refuse("unknown-meeting", `This project has no meeting ${id}.`, "See them all: team meeting list")
  );
}

/** A seat counts as the owner in any other project's folder, and could otherwise agree with itself from there. */
export function isVisitor(project: Project): boolean {
  return Boolean(process.env.TEAM_PROJECT) && process.env.TEAM_PROJECT !== project.id;
}

export function withMeetingsLock<T>(project: Project, work: () => T | Promise<T>): Promise<T> {
  authorize(project, "meet");
  if (isVisitor(project)) {
    refuse("not-allowed", `A seat of another project cannot speak for ${project.name}.`, "Run it in your own project.");
  }
  makeFolder(meetingsFolder(), 0o700);
  return withLock(join(meetingsFolder(), ".lock"), work);
}

export function saveMeeting(meeting: Meeting): void {
  writeJson(meetingFile(meeting), meeting);
}

/** Changes a meeting under the lock, and stores it. */
export function changeMeeting(project: Project, id: string, change: (meeting: Meeting) => void): Promise<Meeting> {
  return withMeetingsLock(project, () => {
    const meeting = requireMeeting(project, id);
    change(meeting);
    saveMeeting(meeting);
    return meeting;
  });
}

export type Words = Pick<Turn, "kind" | "text" | "proposal" | "why" | "attempt">;

export function checkRunning(meeting: Meeting): void {
  const state = stateOf(meeting);
  if (state === "open") return;
  const message = `${meeting.id} ${state === "closed" ? "is closed" : "has expired"}.`;
  refuse(`meeting-${state}`, message, 'Start another: team meeting open PROJECT "topic"');
}

/** The words leave this project, so they are redacted. */
export function addTurn(project: Project, meeting: Meeting, words: Words): void {
  const { kind, text, why = "", attempt } = words;
  if (attempt && meeting.turns.some((turn) => turn.attempt === attempt)) return;
  if (kind !== "close" && !text.trim()) refuse(USAGE, "The text is empty.", "Give it in quotes.");
  if (kind !== "agree" && text.length + why.length > LONGEST_TURN) {
    refuse("too-large", `A turn holds up to ${LONGEST_TURN} characters.`, "Put the rest in a file, and name that.");
  }
  if ((kind === "say" || kind === "propose") && meeting.turns.length >= MOST_TURNS) {
    const fix = `Ask your owner how to go on, and end it: team meeting close ${meeting.id}`;
    refuse("too-many-turns", `${meeting.id} has had its ${MOST_TURNS} turns.`, fix);
  }
  const redact = projectRedactor(project);
  const speaker = { side: project.id, seat: project.actor.name, time: new Date().toISOString() };
  meeting.turns.push({ ...words, ...speaker, text: redact(text.trim()), why: redact(why.trim()) || undefined });
}
