import { recordDecision } from "#core/ledger/decisions.ts";
import { type Meeting, sidesFor, type Turn, unreadTurns, unrecordedAgreements } from "#core/mail/meetings.ts";
import { openProject, type Project } from "#core/project/project.ts";
import { knownProjects } from "#core/project/state-folder.ts";
import { errorMessage, refuse } from "#system/problems.ts";
import { addTurn, changeMeeting, checkRunning, standingProposal } from "./meeting.ts";

/** Proposing is this side's agreement. The other side's makes it a decision. */
export function propose(project: Project, id: string, text: string, why?: string, attempt?: string): Promise<Meeting> {
  return changeMeeting(project, id, (meeting) => {
    checkRunning(meeting);
    const proposal = `P${meeting.turns.filter(({ kind }) => kind === "propose").length + 1}`;
    addTurn(project, meeting, { kind: "propose", text, why, proposal, attempt });
  });
}

/** The entry is made under the name of the seat that gave that project's consent. */
async function record(home: Project, meeting: Meeting, agreement: Turn): Promise<string> {
  const turns = meeting.turns.filter(({ proposal }) => proposal === agreement.proposal);
  const { seat, time } = turns.find(({ side }) => side === home.id) as Turn;
  const { text, why } = turns[0] as Turn;
  const origin = `Agreed with the project ${sidesFor(home, meeting).theirs.name}, in meeting ${meeting.id}.`;
  const mark = `${meeting.id} ${agreement.proposal} ${time}`;
  const signed: Project = { ...home, actor: { name: seat, role: "pm" } };
  return (await recordDecision(signed, text, why ? `${why}\n\n${origin}` : origin, mark)).id;
}

async function openOther(project: Project, meeting: Meeting): Promise<Project> {
  const { id, name } = sidesFor(project, meeting).theirs;
  const root = knownProjects().find((known) => known.id === id)?.root;
  return root ? openProject({ cwd: root }) : refuse("unknown-project", `${name} has moved or gone.`, "Run team in it.");
}

/** Puts each agreement into the DECISIONS.md that lacks it. One that cannot be written now stays that project's need. */
export async function recordAgreements(project: Project, meeting: Meeting): Promise<Meeting> {
  let latest = meeting;
  for (const side of meeting.sides) {
    try {
      for (const agreement of unrecordedAgreements(side, meeting)) {
        const home = side.id === project.id ? project : await openOther(project, meeting);
        const decision = await record(home, meeting, agreement);
        latest = await changeMeeting(project, meeting.id, ({ turns }) => {
          const stored = turns[meeting.turns.indexOf(agreement)] as Turn;
          stored.decisions = { ...stored.decisions, [side.id]: decision };
        });
      }
    } catch (error) {
      project.observer.notice(
        `${side.name} records the agreement when it next reads ${meeting.id}: ${errorMessage(error)}`,
      );
    }
  }
  return latest;
}

function agreeable(project: Project, meeting: Meeting, named: string | undefined): Turn {
  const { id } = meeting;
  const standing = standingProposal(meeting);
  const read = `See where it stands: team meeting read ${id}`;
  if (!standing) refuse("no-proposal", `${id} has no proposal that waits for an answer.`, read);
  if (named && named !== standing.proposal) {
    refuse("no-proposal", `The proposal that stands in ${id} is ${standing.proposal}, not ${named}.`, read);
  }
  if (standing.side === project.id) {
    const fix = `Wait for their answer: team meeting read ${id} --wait`;
    refuse("own-proposal", `${standing.proposal} is this project's own, and needs the other side's agreement.`, fix);
  }
  // It may have taken the place of the one that the caller has in mind.
  if (!named && standing.proposal !== "P1" && unreadTurns(project, meeting).includes(standing)) {
    refuse("unread-proposal", `${standing.proposal} is new, and has not been read.`, read);
  }
  return standing;
}

/** Agreeing again to what is agreed only finishes recording it. */
export async function agree(
  project: Project,
  id: string,
  typed?: string,
): Promise<{ meeting: Meeting; agreement: Turn }> {
  const named = typed?.toUpperCase();
  let at = -1;
  const agreed = await changeMeeting(project, id, (meeting) => {
    const wanted = named ?? meeting.turns.findLast(({ proposal }) => proposal)?.proposal;
    at = meeting.turns.findIndex(({ kind, proposal }) => kind === "agree" && proposal === wanted);
    if (at >= 0) return;
    checkRunning(meeting);
    const { text, proposal } = agreeable(project, meeting, named);
    at = meeting.turns.length;
    addTurn(project, meeting, { kind: "agree", text, proposal });
  });
  const meeting = await recordAgreements(project, agreed);
  return { meeting, agreement: meeting.turns[at] as Turn };
}
