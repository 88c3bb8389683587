import { type Guest, guestNames } from "#core/project/guests.ts";
import { lockPath, type Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { findSeat } from "#core/project/seats.ts";
import { pendingSignIns, type SignIn } from "#core/project/sign-ins.ts";
import { withLock } from "#system/lock.ts";
import { refuse } from "#system/problems.ts";
import { changeGuest, createGuest } from "../guests.ts";
import { passOf } from "../passes.ts";
import { freeSeatName, readRequests, type SignInRequest, saveRequest } from "./requests.ts";

export function requireSignIn(project: Project, id: string): SignIn {
  return (
    pendingSignIns(project).find((request) => request.id === id.toLowerCase()) ??
    refuse("unknown-request", `No request ${id} is waiting. It may have expired.`, "See them: team hub requests")
  );
}

function deciding<T>(
  project: Project,
  id: string,
  decide: (stored: SignInRequest, request: SignIn) => T | Promise<T>,
): Promise<T> {
  authorize(project, "own");
  return withLock(lockPath(project, "sign-ins"), () => {
    const all = readRequests(project);
    const request = requireSignIn(project, id);
    return decide(all.find((stored) => stored.id === request.id) as SignInRequest, request);
  });
}

/** Gives the client a new seat, or the guest's seat that is named. */
export function approveSignIn(
  project: Project,
  id: string,
  { seat, admin }: { seat?: string; admin?: boolean } = {},
): Promise<{ request: SignIn; guest: Guest }> {
  return deciding(project, id, async (stored, request) => {
    const guest =
      seat && findSeat(guestNames(project), seat)
        ? await changeGuest(project, seat, { admin: admin || undefined })
        : await createGuest(project, { name: seat || freeSeatName(project, request.seat), admin });
    saveRequest(project, { ...stored, decided: "approved", pass: passOf(guest) });
    return { request, guest };
  });
}

export function denySignIn(project: Project, id: string): Promise<{ request: SignIn }> {
  return deciding(project, id, (stored, request) => {
    saveRequest(project, { ...stored, decided: "denied" });
    return { request };
  });
}
