import type { Command } from "commander";
import type { Guest } from "#core/project/guests.ts";
import { readGuest } from "#core/project/guests.ts";
import type { Project } from "#core/project/project.ts";
import { isSeatName } from "#core/project/seats.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { some } from "#system/text.ts";
import { runningServer } from "../../hub/address.ts";
import * as guests from "../../hub/guests.ts";
import { CLIENT_KINDS } from "../../hub/snippets.ts";
import { tunnelStatus } from "../../hub/tunnel.ts";
import { reading } from "../action.ts";
import { choiceOf } from "../arguments.ts";
import { beginAttempt } from "../attempt.ts";
import { type Answer, changed, indented, localTime, next } from "../output.ts";

type Options = Omit<guests.NewGuest, "name">;

export function standing({ role, trusted }: Guest): string {
  return `${trusted ? "a trusted" : role === "admin" ? "an" : "a"} ${role}`;
}

function invited(project: Project, invitation: guests.Invitation, headline: string): Answer {
  const { snippet, joinUrl, joinExpires } = invitation;
  const served = runningServer(project) || snippet.text.includes(tunnelStatus(project).url ?? "\0");
  const lines = [
    `${changed(headline)} Its token is shown only now.`,
    `\n${snippet.where}:\n\n${indented(snippet.text)}\n`,
    `Or paste this link into the agent's chat, before ${localTime(joinExpires)}:\n\n  ${joinUrl}`,
    ...(served ? [] : [`\n${next("Neither works until the server runs: team serve")}`]),
  ];
  return { json: invitation, text: lines.join("\n") };
}

async function add(project: Project, name: string, options: Options): Promise<Answer> {
  const { killedSince = Number.POSITIVE_INFINITY } = beginAttempt(project);
  // The seat is there, but nobody has seen its token.
  const halfAdded = isSeatName(name) && Date.parse(readGuest(project, name)?.added ?? "") + 1000 > killedSince;
  const invitation = halfAdded
    ? await guests.rotateGuest(project, name)
    : await guests.addGuest(project, { ...options, name });
  return invited(project, invitation, `Added ${name} as ${standing(invitation.guest)}.`);
}

function invite(project: Project, name: string): Answer {
  const invitation = guests.inviteGuest(project, name);
  return invited(project, invitation, `Made another way in for ${invitation.guest.name}.`);
}

async function rotate(project: Project, name: string): Promise<Answer> {
  const invitation = await guests.rotateGuest(project, name);
  return invited(project, invitation, `Revoked every earlier token and link of ${invitation.guest.name}.`);
}

async function set(project: Project, name: string, options: Options): Promise<Answer> {
  if (options.admin === undefined && options.trusted === undefined) {
    refuse(USAGE, "Nothing to change is given.", "See: team hub set --help");
  }
  const guest = await guests.changeGuest(project, name, options);
  return { json: { guest }, text: changed(`${guest.name} is ${standing(guest)}.`) };
}

async function remove(project: Project, name: string): Promise<Answer> {
  const removed = await guests.removeGuest(project, name);
  const { guest, tasks } = removed;
  const left = tasks.length > 0 ? `\n${next(`It leaves ${some(tasks)} open. See: team show ${tasks[0]}`)}` : "";
  return { json: removed, text: changed(`Removed ${guest.name}, and revoked its tokens.`) + left };
}

export function registerGuests(hub: Command): void {
  const admin = "it may manage the hub, and create, dispatch, review and merge tasks";
  const trusted = "its work is reviewed on this machine without anyone asking";
  hub
    .command("add <name>")
    .description("add a guest seat, and print how its client connects")
    .option("--kind <kind>", `the client: ${CLIENT_KINDS.join(", ")}`, choiceOf(CLIENT_KINDS))
    .option("--admin", admin)
    .option("--trusted", trusted)
    .action(reading(add));
  hub
    .command("set <name>")
    .description("change what a guest may do")
    .option("--admin", admin)
    .option("--no-admin", "make it a member")
    .option("--trusted", trusted)
    .option("--no-trusted", "its work waits to be asked for")
    .action(reading(set));
  hub.command("invite <name>").description("print another token and join link for a guest").action(reading(invite));
  hub
    .command("rotate <name>")
    .description("revoke a guest's tokens and links, and print new ones")
    .action(reading(rotate));
  hub.command("remove <name>").description("remove a guest seat").action(reading(remove));
}
