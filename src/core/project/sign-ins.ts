import { readJsonFolder } from "#system/files.ts";
import { type Project, statePath } from "./project.ts";

/** An OAuth client's request for a seat. */
export interface SignIn {
  id: string;
  /** What the client calls itself, which proves nothing. */
  client: string;
  /** Who gets the seat if the request is approved. */
  redirectHost: string;
  /** A free name for its seat. */
  seat: string;
  time: string;
  expires: string;
  decided?: "approved" | "denied";
}

export function signInsFolder(project: Project): string {
  return statePath(project, "hub", "sign-ins");
}

export function hasExpired({ expires }: Pick<SignIn, "expires">): boolean {
  return Date.parse(expires) <= Date.now();
}

/** The requests that wait for the owner, oldest first. */
export function pendingSignIns(project: Project): SignIn[] {
  return readJsonFolder<SignIn>(signInsFolder(project))
    .filter((request) => !request.decided && !hasExpired(request))
    .map(({ id, client, redirectHost, seat, time, expires }) => ({ id, client, redirectHost, seat, time, expires }))
    .sort((a, b) => (a.time < b.time ? -1 : 1));
}
