import { join } from "node:path";
import { listFolder, readJson } from "#system/files.ts";
import type { Project } from "./project.ts";

type Home = Pick<Project, "stateDir">;

/** A seat whose agent we do not start: it joins through the hub. */
export interface Guest {
  name: string;
  /** Which client it is. */
  kind: string;
  role: "member" | "admin";
  /** Its work is reviewed without anyone asking. */
  trusted: boolean;
  added: string;
  /** Its tokens and links count only while they carry this. No secret. */
  generation: string;
}

/** Holds one NAME.json for each guest seat. */
export function guestsFolder({ stateDir }: Home): string {
  return join(stateDir, "guests");
}

export function guestFile(home: Home, name: string): string {
  return join(guestsFolder(home), `${name}.json`);
}

export function guestNames(home: Home): string[] {
  return listFolder(guestsFolder(home)).map((file) => file.replace(/\.json$/, ""));
}

/** By its name as the roster spells it. */
export function readGuest(home: Home, name: string): Guest | undefined {
  return readJson(guestFile(home, name));
}
