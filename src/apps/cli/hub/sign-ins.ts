import type { Command } from "commander";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { pendingSignIns, type SignIn } from "#core/project/sign-ins.ts";
import { refuse } from "#system/problems.ts";
import { approveSignIn, denySignIn, requireSignIn } from "../../hub/oauth/decide.ts";
import { reading, wantsJson } from "../action.ts";
import { type Answer, changed, columns, next } from "../output.ts";
import { stdoutIsTerminal } from "../stdout.ts";
import { standing } from "./guests.ts";

export function requestsText(requests: SignIn[]): string {
  const rows = requests.map(({ id, redirectHost, client }) => [
    id,
    `goes to ${redirectHost}`,
    `calls itself "${client}"`,
  ]);
  return `${columns(rows)}\n${next(`If you know that host, and started this yourself: team hub approve ${requests[0]?.id}`)}`;
}

function requests(project: Project): Answer {
  authorize(project, "manageHub");
  const all = pendingSignIns(project);
  return { json: { requests: all }, text: all.length > 0 ? requestsText(all) : "No client is asking for a seat." };
}

/** An id may have been passed on by a stranger, so a person sees where the seat goes before it does. */
async function confirmHost({ id, client, redirectHost }: SignIn): Promise<void> {
  const { confirm } = await import("@clack/prompts");
  const message = `Give a seat to ${redirectHost}, which calls itself "${client}"?`;
  if ((await confirm({ message, initialValue: false })) === true) return;
  refuse("cancelled", "Nothing was approved.", `Turn it away: team hub deny ${id}`);
}

async function approve(
  project: Project,
  id: string,
  options: { seat?: string; admin?: boolean; yes?: boolean },
  command: Command,
): Promise<Answer> {
  authorize(project, "own");
  const asks = !options.yes && !wantsJson(command) && stdoutIsTerminal() && process.stdin.isTTY;
  if (asks) await confirmHost(requireSignIn(project, id));
  const approved = await approveSignIn(project, id, options);
  const { request, guest } = approved;
  const text = changed(`The client at ${request.redirectHost} has the seat ${guest.name}, as ${standing(guest)}.`);
  return { json: approved, text: `${text}\n${next(`To take it back: team hub remove ${guest.name}`)}` };
}

async function deny(project: Project, id: string): Promise<Answer> {
  const denied = await denySignIn(project, id);
  return { json: denied, text: changed(`Turned away the client at ${denied.request.redirectHost}.`) };
}

export function registerSignIns(hub: Command): void {
  hub.command("requests").description("list the OAuth clients that ask for a seat").action(reading(requests));
  hub
    .command("approve <id>")
    .description("give an OAuth client a seat")
    .option("--seat <name>", "the name of its seat, new or a guest's")
    .option("--admin", "make that seat an admin")
    .option("-y, --yes", "do not ask first")
    .action(reading(approve));
  hub.command("deny <id>").description("turn an OAuth client away").action(reading(deny));
}
