import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { type Meeting, meetingsFolder, meetingsOf, type Side } from "#core/mail/meetings.ts";
import { openProject, type Project } from "#core/project/project.ts";
import { knownProjects } from "#core/project/state-folder.ts";
import { listFolder } from "#system/files.ts";
import { refuse } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import { oneLine, some } from "#system/text.ts";
import { DAY } from "#system/time.ts";
import { addTurn, saveMeeting, withMeetingsLock } from "./meeting.ts";

/** By its folder's name, or by a path into it. */
async function findOther(project: Project, typed: string): Promise<Pick<Side, "id" | "name">> {
  const others = knownProjects().flatMap(({ id, root }) =>
    id === project.id ? [] : { id, root, name: basename(root) },
  );
  const [named, ...namesakes] = others.filter(({ name }) => name.toLowerCase() === typed.toLowerCase());
  if (named && namesakes.length > 0) {
    const paths = some([named, ...namesakes].map(({ root }) => root));
    refuse("ambiguous-project", `Several projects are called ${typed}.`, `Give the path of one: ${paths}`);
  }
  if (named) return named;
  const path = resolve(project.cwd, typed);
  if (existsSync(path)) return openProject({ cwd: path, tolerateBadConfig: true });
  const names = others.map(({ name }) => name);
  const fix = `${didYouMean(typed, names)}Give its path${names.length > 0 ? `, or one of: ${some(names)}` : ""}.`;
  return refuse("unknown-project", `No other project on this machine is called ${typed}.`, fix);
}

/** The opening words are the first turn, and their first line is the topic. */
export async function openMeeting(
  project: Project,
  other: string,
  text: string,
  patience = 3 * DAY,
  attempt?: string,
): Promise<Meeting> {
  const { id, name } = await findOther(project, other);
  if (id === project.id) refuse("same-project", `${other} is this project.`, "Name another, by its folder or path.");
  return withMeetingsLock(project, () => {
    const opened = attempt && meetingsOf(project).find(({ turns }) => turns[0]?.attempt === attempt);
    if (opened) return opened;
    const highest = listFolder(meetingsFolder()).reduce(
      (most, file) => Math.max(most, Number.parseInt(file.slice(1), 10) || 0),
      0,
    );
    const sides: Meeting["sides"] = [
      { id: project.id, name: project.name, read: 0 },
      { id, name, read: 0 },
    ];
    const meeting: Meeting = { id: `M${highest + 1}`, topic: "", sides, patience, turns: [] };
    addTurn(project, meeting, { kind: "open", text, attempt });
    meeting.topic = oneLine(meeting.turns[0]?.text.split("\n")[0] ?? "", 100);
    saveMeeting(meeting);
    return meeting;
  });
}
