import type { ActionName, Actions, ViewName, Views } from "#apps/server/board/contract.ts";
import type { Problem } from "#system/problems.ts";

class Refused extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems[0]?.message);
    this.problems = problems;
  }
}

export function refusal(code: string, message: string, fix: string): Error {
  return new Refused([{ code, message, fix }]);
}

export function problemsIn(error: unknown): Problem[] {
  if (error instanceof Refused) return error.problems;
  return [{ code: "internal", message: String(error), fix: "Reload the page, and try again." }];
}

/** Gives the server's response, or throws its refusal. */
export async function respond(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => {
    throw refusal("offline", "The server does not answer.", "Start it: team serve");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  const message = `The server answered with status ${response.status}.`;
  throw new Refused(answer.problems ?? [{ code: "http", message, fix: "Try again." }]);
}

export async function request<T>(path: string, init?: RequestInit): Promise<T> {
  return (await respond(path, init)).json();
}

export function post<T>(path: string, body: unknown): Promise<T> {
  return request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export function apiPath(project: string, ...parts: string[]): string {
  return `/api/projects/${[project, ...parts].map(encodeURIComponent).join("/")}`;
}

export function socketAddress(path: string): string {
  return `${location.origin.replace(/^http/, "ws")}${path}`;
}

export function act<Name extends ActionName>(
  project: string,
  name: Name,
  input: Actions[Name]["input"],
): Promise<Actions[Name]["answer"]> {
  return post(apiPath(project, "actions", name), input);
}

export async function readView<Name extends ViewName>(project: string, name: Name, of: string): Promise<Views[Name]> {
  return (await request<{ view: Views[Name] }>(apiPath(project, "views", name, of))).view;
}
