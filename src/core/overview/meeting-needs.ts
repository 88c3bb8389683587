import { count } from "#system/text.ts";
import { meetingsOf, sidesFor, unreadTurns, unrecordedAgreements } from "../mail/meetings.ts";
import type { Unranked } from "./need.ts";
import type { Snapshot } from "./snapshot.ts";

/** None of the other side's words is quoted, since a need reaches the PM in team's own voice. */
export function meetingNeeds({ project }: Snapshot): Unranked[] {
  return meetingsOf(project).flatMap((meeting) => {
    const { id } = meeting;
    const unread = unreadTurns(project, meeting);
    const [first] = [...unread, ...unrecordedAgreements(project, meeting)];
    if (!first) return [];
    const what = unread.length > 0 ? count(unread.length, "unread turn") : "an agreement that is not recorded here";
    return {
      ...{ key: `meeting:${id}:${meeting.turns.indexOf(first)}`, kind: "meeting", since: first.time },
      message: `Meeting ${id}, with the project ${sidesFor(project, meeting).theirs.name}, has ${what}.`,
      next: `team meeting read ${id}`,
    };
  });
}
