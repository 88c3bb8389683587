import { refuse } from "#system/problems.ts";
import type { Project } from "./project.ts";
import type { Role } from "./seats.ts";

const MANAGERS: Role[] = ["owner", "pm", "admin"];

/** Who may do what, for every front end. Anyone with a seat may read, add a note, use mail and report their own task. */
const RIGHTS = {
  plan: { roles: MANAGERS, does: "change tasks or decisions" },
  dispatch: { roles: MANAGERS, does: "start or stop agents" },
  review: { roles: MANAGERS, does: "run reviews" },
  judge: { roles: [...MANAGERS, "reviewer"], does: "approve work or send it back" },
  land: { roles: MANAGERS, does: "move the base branch" },
  actForOthers: { roles: MANAGERS, does: "act for another seat" },
  manageHub: { roles: MANAGERS, does: "manage the hub" },
  configure: { roles: ["owner", "pm"], does: "change the project's set-up" },
  trust: { roles: ["owner", "pm"], does: "let a guest's code run on this machine" },
  claim: { roles: ["member", "admin"], does: "claim tasks, as a guest does" },
  meet: { roles: ["owner", "pm"], does: "speak for the project in a meeting" },
  own: { roles: ["owner"], does: "do what only the owner may" },
} satisfies Record<string, { roles: Role[]; does: string }>;

export type Right = keyof typeof RIGHTS;

export function may({ actor }: Pick<Project, "actor">, right: Right): boolean {
  return (RIGHTS[right].roles as Role[]).includes(actor.role);
}

export function authorize(project: Pick<Project, "actor">, right: Right): void {
  if (may(project, right)) return;
  const decider = right === "own" ? "owner" : "pm";
  refuse(
    "not-allowed",
    `The seat ${project.actor.name} may not ${RIGHTS[right].does}.`,
    `Ask for it: team ask ${decider} "what you need and why"`,
  );
}
