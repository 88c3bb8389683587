import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { count } from "#system/text.ts";
import { type CheckedConnection, checkConnections } from "../../hub/connections/pool.ts";
import { addConnection, removeConnection } from "../../hub/connections/store.ts";
import { reading } from "../action.ts";
import { each } from "../arguments.ts";
import { type Answer, type Cell, changed, columns, next } from "../output.ts";

/** The message leaves the word out, since it may be all secret. */
function pairs(words: string[] | undefined, separator: string, form: string): Record<string, string> | undefined {
  const entries = words?.map((word) => {
    const at = word.indexOf(separator);
    if (at > 0) return [word.slice(0, at).trim(), word.slice(at + 1).trim()];
    const inherited = separator === "=" ? process.env[word] : undefined;
    return [word, inherited ?? refuse(USAGE, "A header or variable has no value.", `Write it as: ${form}`)];
  });
  return entries && Object.fromEntries(entries);
}

function rowOf({ name, transport, target, tools, error }: CheckedConnection): Cell[] {
  return [["bold", name], ["dim", transport], target, error ? ["yellow", error] : count(tools.length, "tool")];
}

async function connect(
  project: Project,
  name: string,
  target: string[],
  options: { header?: string[]; env?: string[] },
): Promise<Answer> {
  const [first = ""] = target;
  const added = addConnection(project, {
    name,
    ...(target.length === 1 && /^\w+:\/\//.test(first) ? { url: first } : { command: target }),
    headers: pairs(options.header, ":", '--header "Name: value"'),
    env: pairs(options.env, "=", "--env NAME=value"),
  });
  const checked = await checkConnections(project, added.name);
  const text = `${changed(`Every seat now has its tools, as ${added.name}__TOOL.`)}\n${columns(checked.map(rowOf), "  ")}`;
  return { json: { connection: checked[0] }, text };
}

async function connections(project: Project): Promise<Answer> {
  const checked = await checkConnections(project);
  const none = `No MCP server is shared.\n${next("Share one: team hub connect NAME URL")}`;
  return { json: { connections: checked }, text: columns(checked.map(rowOf)) || none };
}

function disconnect(project: Project, name: string): Answer {
  const connection = removeConnection(project, name);
  return { json: { connection }, text: changed(`Removed ${connection.name}, and its credentials.`) };
}

export function registerConnections(hub: Command): void {
  hub
    .command("connect <name> <url-or-command...>")
    .usage("[options] NAME URL | NAME -- COMMAND…")
    .description("share an MCP server's tools with every seat")
    .option("--header <header>", 'send this with each request, as "Name: value"', each)
    .option("--env <variable>", "give the command NAME=value, or NAME as it is now", each)
    .action(reading(connect));
  hub.command("connections").description("list the shared servers, and try each").action(reading(connections));
  hub.command("disconnect <name>").description("stop sharing an MCP server").action(reading(disconnect));
}
