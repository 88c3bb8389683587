import { refuse } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import type { Config } from "./config-schema.ts";
import { guestNames, readGuest } from "./guests.ts";
import type { Project } from "./project.ts";

/** `member` and `admin` are guests, who join through the hub. */
export type Role = "owner" | "pm" | "admin" | "reviewer" | "worker" | "member";

export interface Actor {
  name: string;
  role: Role;
  /** The task that a worker was launched for. */
  task?: string;
}

export const OWNER: Actor = { name: "owner", role: "owner" };

/** The pulse, `team run` and hooks, which act with the PM's rights under a name of their own. */
export const AUTOMATION: Actor = { name: "team", role: "pm" };

const RESERVED_NAMES = ["pm", "owner", "all", AUTOMATION.name];

export const SEAT_NAME_RULE = `Use up to 40 letters, digits, dots, hyphens and underscores, and none of: ${RESERVED_NAMES.join(", ")}.`;

export function isSeatName(name: string): boolean {
  return /^[a-z0-9][\w.-]{0,39}$/i.test(name) && !name.includes("..") && !RESERVED_NAMES.includes(name.toLowerCase());
}

/** Seat names match in any letter case. Gives the name as the list spells it. */
export function findSeat(seats: readonly string[], typed: string | null | undefined): string | undefined {
  return seats.find((seat) => seat.toLowerCase() === typed?.toLowerCase());
}

/** The role that goes with a seat's name. */
export function actorNamed(project: Pick<Project, "config" | "stateDir">, name: string): Actor {
  if (name === "owner" || name === "pm") return { name, role: name };
  const { agents, reviewer } = project.config;
  const seat = findSeat(Object.keys(agents), name);
  if (seat) return { name: seat, role: seat === reviewer ? "reviewer" : "worker" };
  return { name, role: readGuest(project, name)?.role ?? "worker" };
}

/** The folder decides the project, so an identity that belongs to another project counts for nothing here. */
export function actorFromEnvironment(projectId: string, config: Config, stateDir: string): Actor {
  const { TEAM_SEAT: name, TEAM_TASK: task, TEAM_PROJECT } = process.env;
  if (!name || name === "owner" || (TEAM_PROJECT && TEAM_PROJECT !== projectId)) return OWNER;
  if (name === "pm") return { name, role: "pm" };
  if (name === AUTOMATION.name) return AUTOMATION;
  if (!isSeatName(name)) refuse("unknown-seat", `TEAM_SEAT=${name} cannot name a seat.`, "Run: unset TEAM_SEAT");
  return { ...actorNamed({ config, stateDir }, name), task: task || undefined };
}

/** For what reaches beyond any one project. There, a seat of whichever project counts as that seat. */
export function actorOutsideProjects(): Actor {
  const name = process.env.TEAM_SEAT || "owner";
  return { name, role: name === "owner" || name === "pm" ? name : "worker" };
}

/** Everyone who can get mail. */
export function roster(project: Project): string[] {
  return ["owner", "pm", ...Object.keys(project.config.agents), ...guestNames(project)];
}

/** The seat's name as the roster spells it. */
export function requireSeat(project: Project, typed: string, seats: string[] = roster(project)): string {
  const name = findSeat(seats, typed.replace(/^@/, ""));
  if (name) return name;
  return refuse(
    "unknown-seat",
    `There is no seat ${typed}.`,
    `${didYouMean(typed, seats)}The seats are: ${seats.join(", ")}.`,
  );
}
