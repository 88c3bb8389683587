import { type Meeting, meetingsFolder, sidesFor, unreadTurns } from "#core/mail/meetings.ts";
import type { Project } from "#core/project/project.ts";
import { may } from "#core/project/rights.ts";
import { waitFor } from "#system/watch.ts";
import { addTurn, changeMeeting, checkRunning, isVisitor, requireMeeting, stateOf } from "./meeting.ts";

export function sayInMeeting(project: Project, id: string, text: string, attempt?: string): Promise<Meeting> {
  return changeMeeting(project, id, (meeting) => {
    checkRunning(meeting);
    addTurn(project, meeting, { kind: "say", text, attempt });
  });
}

/** Either side may end a meeting. One that has ended stays as it is. */
export async function closeMeeting(
  project: Project,
  id: string,
  text: string,
): Promise<{ meeting: Meeting; changed: boolean }> {
  let changed = false;
  const meeting = await changeMeeting(project, id, (current) => {
    if (text.trim()) checkRunning(current);
    changed = stateOf(current) === "open";
    if (changed) addTurn(project, current, { kind: "close", text });
  });
  return { meeting, changed };
}

/** Waits until there is something to read, or no more can come. Undefined at the timeout. */
export function waitForTurn(project: Project, id: string, timeoutMs?: number): Promise<Meeting | undefined> {
  const check = (): Meeting | undefined => {
    const meeting = requireMeeting(project, id);
    return unreadTurns(project, meeting).length > 0 || stateOf(meeting) !== "open" ? meeting : undefined;
  };
  return waitFor(check, { folders: () => [meetingsFolder()], timeoutMs });
}

export function speaksFor(project: Project): boolean {
  return may(project, "meet") && !isVisitor(project);
}

/** Marks as read the turns that `shown` holds, and none that has come since. */
export async function markTurnsRead(project: Project, shown: Meeting): Promise<void> {
  if (unreadTurns(project, shown).length === 0) return;
  await changeMeeting(project, shown.id, (meeting) => {
    const { ours } = sidesFor(project, meeting);
    ours.read = Math.max(ours.read, shown.turns.length);
  });
}
