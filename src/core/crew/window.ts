import { existsSync, lstatSync } from "node:fs";
import { makeFolder } from "#system/files.ts";
import { refuse } from "#system/problems.ts";
import { printable } from "#system/text.ts";
import { attachArguments, listPanes, readPane, type TmuxServer } from "#system/tmux.ts";
import { sameId } from "../ledger/task-id.ts";
import { projectRedactor } from "../project/local-files.ts";
import { type Project, statePath } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { requireSeat } from "../project/seats.ts";
import { localSeats, readRun, readSeat, seatOfTask } from "./seat-record.ts";

/** macOS allows a socket's path 103 bytes, and Linux 107. */
const LONGEST_SOCKET = 100;

function shortFolder(): string {
  const folder = `/tmp/team-${process.getuid?.()}`;
  makeFolder(folder, 0o700);
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return folder;
  return refuse("unsafe-folder", `${folder} is not private to you.`, "Remove it, or set TEAM_HOME to a shorter path.");
}

export function tmuxServer(project: Project): TmuxServer {
  const usual = statePath(project, "tmux");
  const socket = Buffer.byteLength(usual) <= LONGEST_SOCKET ? usual : `${shortFolder()}/${project.id}`;
  return { socket, mark: `${project.id}-tmux` };
}

/** The pane id of a seat's window, alive or dead. */
export async function paneOf(project: Project, seat: string): Promise<string | undefined> {
  const server = tmuxServer(project);
  return existsSync(server.socket) ? (await listPanes(server))?.get(seat) : undefined;
}

/** A seat that runs on this machine, by its own name or by that of its task. */
export function requireLocalSeat(project: Project, typed: string): string {
  const seats = localSeats(project);
  const byTask = seats.some((seat) => sameId(seat, typed)) ? undefined : seatOfTask(project, typed);
  return byTask?.seat ?? requireSeat(project, typed, seats);
}

export function lastLines(screen: string, lines: number): string {
  const text = printable(screen)
    .replace(/ +$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
  return text.split("\n").slice(-lines).join("\n");
}

/** The last lines of a seat's window, redacted. Where the window is gone, those that were kept at its end. */
export async function peek(project: Project, typed: string, lines = 40): Promise<{ seat: string; output: string }> {
  const seat = requireLocalSeat(project, typed);
  const record = readSeat(project, seat);
  if (!record) refuse("no-window", `Nothing has run on ${seat} yet.`, "See the seats: team status");
  const pane = await paneOf(project, seat);
  const screen = pane ? await readPane(tmuxServer(project), pane, lines) : readRun(project, record).exit?.output;
  return { seat, output: lastLines(projectRedactor(project, record.cwd)(screen ?? ""), lines) };
}

/** The command that shows a seat's window, or the crew's, in a terminal. */
export async function attachCommand(project: Project, typed?: string): Promise<[string, ...string[]]> {
  authorize(project, "dispatch");
  const seat = typed && requireLocalSeat(project, typed);
  const server = tmuxServer(project);
  const panes = existsSync(server.socket) ? await listPanes(server) : undefined;
  if (!panes || (seat && !panes.has(seat))) {
    refuse("no-window", seat ? `${seat} has no window.` : "No seat has a window.", "See the seats: team status");
  }
  return ["tmux", ...attachArguments(server, panes.get(seat ?? "pm"))];
}
