import { basename, join } from "node:path";
import { type Project, statePath } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { which } from "#system/exec.ts";
import { createAtomic, readJsonFolder, removeFile } from "#system/files.ts";
import { refuse, USAGE } from "#system/problems.ts";

/** Another MCP server, whose tools every seat may call. */
export interface Connection {
  name: string;
  url?: string;
  headers?: Record<string, string>;
  command?: string[];
  env?: Record<string, string>;
}

/** What may be shown of one. A URL's path and a command's arguments often hold a key. */
export interface ShownConnection {
  name: string;
  transport: "http" | "stdio";
  target: string;
}

export function connectionsFolder(project: Project): string {
  return statePath(project, "hub", "connections");
}

export function readConnections(project: Project): Connection[] {
  return readJsonFolder(connectionsFolder(project));
}

export function shown({ name, url, command }: Connection): ShownConnection {
  if (url) return { name, transport: "http", target: new URL(url).host };
  return { name, transport: "stdio", target: basename(command?.[0] ?? "") };
}

export function listConnections(project: Project): ShownConnection[] {
  return readConnections(project).map(shown);
}

function checkHttp({ url = "", headers }: Connection): void {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    refuse(USAGE, "The address is not a URL.", "Give the server's MCP address, such as https://mcp.example.com/mcp.");
  }
  if (new URL(url).username || new URL(url).password) {
    refuse(USAGE, "The address holds a user or a password.", "Give them as an Authorization header instead.");
  }
  try {
    new Headers(headers);
  } catch {
    refuse(USAGE, "A header has characters that HTTP does not allow.", 'Write each as "Name: value", on one line.');
  }
}

export function addConnection(project: Project, request: Connection): ShownConnection {
  const { url, headers, command, env } = request;
  const name = request.name.toLowerCase();
  authorize(project, command ? "own" : "manageHub");
  if (!/^(?=.{1,24}$)[a-z0-9]+([-_][a-z0-9]+)*$/.test(name)) {
    const fix = "Use up to 24 letters and digits, with single hyphens or underscores between them.";
    refuse("invalid-name", `${request.name} cannot name a connection.`, fix);
  }
  if (command ? url || headers : env) {
    refuse(USAGE, "Headers go with a URL, and variables with a command.", "See: team hub connect --help");
  }
  if (!command) checkHttp(request);
  else if (!which(command[0] ?? "", env?.PATH ?? process.env.PATH, project.root)) {
    refuse("not-installed", `${command[0]} is not a program on PATH.`, "Install it, or give its full path.");
  }
  const connection = { name, url, headers, command, env };
  if (!createAtomic(join(connectionsFolder(project), `${name}.json`), JSON.stringify(connection), { mode: 0o600 })) {
    refuse("name-taken", `There is a connection ${name} already.`, `Remove it first: team hub disconnect ${name}`);
  }
  return shown(connection);
}

export function removeConnection(project: Project, name: string): ShownConnection {
  authorize(project, "manageHub");
  const connection =
    readConnections(project).find((known) => known.name === name.toLowerCase()) ??
    refuse("unknown-connection", `There is no connection ${name}.`, "See them: team hub connections");
  removeFile(join(connectionsFolder(project), `${connection.name}.json`));
  return shown(connection);
}
