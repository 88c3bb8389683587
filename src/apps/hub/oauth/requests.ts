import { join } from "node:path";
import { slugOf } from "#core/ledger/task-id.ts";
import type { Project } from "#core/project/project.ts";
import { findSeat, isSeatName, roster } from "#core/project/seats.ts";
import { hasExpired, type SignIn, signInsFolder } from "#core/project/sign-ins.ts";
import { readJsonFolder, removeFile, writeJson } from "#system/files.ts";
import type { Pass } from "../passes.ts";

export interface SignInRequest extends SignIn {
  clientId: string;
  redirectUri: string;
  challenge: string;
  state?: string;
  /** Once it is approved. */
  pass?: Pass;
}

function requestFile(project: Project, { id }: SignIn): string {
  return join(signInsFolder(project), `${id}.json`);
}

export function saveRequest(project: Project, request: SignInRequest): void {
  writeJson(requestFile(project, request), request, { mode: 0o600 });
}

export function removeRequest(project: Project, request: SignIn): void {
  removeFile(requestFile(project, request));
}

/** Those that have not expired. The others are cleared away. */
export function readRequests(project: Project): SignInRequest[] {
  const all = readJsonFolder<SignInRequest>(signInsFolder(project));
  for (const request of all.filter(hasExpired)) removeRequest(project, request);
  return all.filter((request) => !hasExpired(request));
}

/** Never the name of a seat that exists: a stranger chooses what its client is called. */
export function freeSeatName(project: Project, wish: string, reserved: string[] = []): string {
  const slug = slugOf(wish).slice(0, 30);
  const stem = isSeatName(slug) ? slug : "guest";
  const taken = [...roster(project), ...reserved];
  let name = stem;
  for (let number = 2; findSeat(taken, name); number++) name = `${stem}-${number}`;
  return name;
}
