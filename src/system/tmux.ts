import { type ExecResult, exec } from "./exec.ts";
import { refuse } from "./problems.ts";
import { TREE_VARIABLE } from "./process-tree.ts";

/** A tmux server of our own. It reads no config of the user's, and its panes are addressed only by id. */
export interface TmuxServer {
  socket: string;
  /** Finds the server and its panes' processes again, should the socket be deleted. */
  mark: string;
}

const SESSION = "team";
const LAST_WINDOW = `=${SESSION}:{end}`;
const OWNER_OPTION = "@owner";

/** All that the server sees of our environment, since every pane inherits what it was started with. */
const INHERITED = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TERMINFO(_DIRS)?|LANG|LC_\w+|TZ|LD_LIBRARY_PATH)$/;

const OPTIONS = {
  "remain-on-exit": "on",
  "history-limit": "10000",
  "escape-time": "10",
  "extended-keys": "on",
  "focus-events": "on",
  mouse: "on",
  "status-right": "Ctrl-b d leaves, Ctrl-b w lists seats",
};

/** tmux takes an argument that ends in a semicolon for the end of a command. */
function literal(argument: string): string {
  return argument.replace(/;$/, "\\;");
}

function tmuxArguments({ socket }: TmuxServer, ...commands: string[][]): string[] {
  const chain = commands.flatMap((command, at) => [...(at > 0 ? [";"] : []), ...command.map(literal)]);
  return ["-u", "-S", socket, "-f", "/dev/null", ...chain];
}

export function tmuxEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
}

function tryTmux(server: TmuxServer, ...commands: string[][]): Promise<ExecResult> {
  const env = { ...tmuxEnvironment(), [TREE_VARIABLE]: server.mark };
  return exec("tmux", tmuxArguments(server, ...commands), { cwd: "/", env, timeoutMs: 30_000 });
}

/** Undefined where the server or the pane is gone. */
async function ask(server: TmuxServer, ...commands: string[][]): Promise<string | undefined> {
  const result = await tryTmux(server, ...commands);
  return result.exitCode === 0 ? result.stdout.toString() : undefined;
}

async function tell(server: TmuxServer, ...commands: string[][]): Promise<string> {
  const { exitCode, stdout, stderr } = await tryTmux(server, ...commands);
  // A server that cannot make its socket says so, and still exits 0.
  if (exitCode === 0 && stderr === "") return stdout.toString();
  return refuse("tmux", `tmux failed: ${stderr.trim() || `exit code ${exitCode}`}`, "Check tmux: team doctor");
}

/** To tmux, an empty target means whichever pane is current. */
function target(pane: string): string[] {
  if (!/^%\d+$/.test(pane)) throw new Error(`"${pane}" is not the id of a tmux pane.`);
  return ["-t", pane];
}

/** Pane ids by their owner's name. Undefined when no server runs. */
export async function listPanes(server: TmuxServer): Promise<Map<string, string> | undefined> {
  const listing = await ask(server, ["list-panes", "-s", "-t", `=${SESSION}:`, "-F", `#{pane_id} #{${OWNER_OPTION}}`]);
  if (listing === undefined) return undefined;
  const rows = listing.split("\n").map((line) => line.split(" "));
  return new Map(rows.flatMap(([pane, owner]) => (pane && owner ? [[owner, pane]] : [])));
}

function windowCommands(panes: Map<string, string> | undefined, owner: string, command: string[]): string[][] {
  const pane = panes?.get(owner);
  if (pane)
    return [
      ["respawn-pane", "-k", ...target(pane), ...command],
      ["clear-history", ...target(pane)],
    ];
  const claim = ["set-option", "-p", "-t", LAST_WINDOW, OWNER_OPTION, owner];
  if (panes) return [["new-window", "-d", "-a", "-t", LAST_WINDOW, "-n", owner, ...command], claim];
  const options = Object.entries(OPTIONS).map((option) => ["set-option", "-gq", ...option]);
  const session = ["new-session", "-d", "-s", SESSION, "-x", "160", "-y", "50", "-n", owner, ...command];
  return [["start-server"], ...options, session, claim];
}

/** Runs a program, with no shell, in the owner's window, and gives its pid. Window and server are made as needed. */
export async function runInWindow(server: TmuxServer, owner: string, command: string[]): Promise<number> {
  const panes = await listPanes(server);
  const pid = ["display-message", "-p", "-t", panes?.get(owner) ?? LAST_WINDOW, "#{pane_pid}"];
  return Number(await tell(server, ...windowCommands(panes, owner, command), pid));
}

/** The screen as plain text, after as many lines of its history as are asked for. Empty once the pane is gone. */
export async function readPane(server: TmuxServer, pane: string, history = 0): Promise<string> {
  return (await ask(server, ["capture-pane", "-p", "-J", ...target(pane), "-S", String(-history)])) ?? "";
}

export async function paneTitle(server: TmuxServer, pane: string): Promise<string> {
  return ((await ask(server, ["display-message", "-p", ...target(pane), "#{pane_title}"])) ?? "").trimEnd();
}

/** Pastes one line and presses Enter. */
export async function typeLine(server: TmuxServer, pane: string, line: string): Promise<void> {
  const buffer = ["-b", `line${pane}`];
  if (line) {
    await tell(server, ["set-buffer", ...buffer, "--", line], ["paste-buffer", "-p", "-d", ...buffer, ...target(pane)]);
    // A terminal program takes an Enter that comes with the paste for a part of it.
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
  await tell(server, ["send-keys", ...target(pane), "Enter"]);
}

/** The arguments of a tmux that shows a pane in this terminal, which may be one of the server's own. */
export function attachArguments(server: TmuxServer, pane: string | undefined): string[] {
  const inside = process.env.TMUX?.startsWith(`${server.socket},`);
  // A window that is being watched is in a second session too, which tmux might pick for a bare pane id.
  const destination = ["-t", `=${SESSION}:${pane ? `.${target(pane)[1]}` : ""}`];
  return tmuxArguments(server, [inside ? "switch-client" : "attach-session", ...destination]);
}

export interface Screen {
  columns: number;
  rows: number;
  /** With its colours. */
  text: string;
}

const SIZE = "#{window_width}x#{window_height}";

/** Undefined once the pane is gone. */
export async function readScreen(server: TmuxServer, pane: string): Promise<Screen | undefined> {
  const size = ["display-message", "-p", ...target(pane), SIZE];
  const answer = await ask(server, size, ["capture-pane", "-p", "-e", ...target(pane)]);
  const [, columns, rows, text] = /^(\d+)x(\d+)\n(.*)\n$/s.exec(answer ?? "") ?? [];
  return text === undefined ? undefined : { columns: Number(columns), rows: Number(rows), text };
}

/**
 * The arguments of a tmux that shows one pane's window and nothing else, in a session that ends with it. That leaves
 * everyone else's current window alone. Its terminal must have the window's size, which it is told in its title.
 */
export function watchArguments(server: TmuxServer, pane: string, name: string): string[] {
  const options = {
    "destroy-unattached": "on",
    status: "off",
    prefix: "None",
    mouse: "off",
    "set-titles": "on",
    "set-titles-string": SIZE,
  };
  return tmuxArguments(
    server,
    ["new-session", "-f", "ignore-size", "-E", "-s", name, "cat", "-"],
    ...Object.entries(options).map((option) => ["set-option", "-t", `=${name}:`, ...option]),
    ["link-window", "-k", "-s", `=${SESSION}:.${target(pane)[1]}`, "-t", `=${name}:^`],
  );
}

/** Says whether a server was running. */
export async function killServer(server: TmuxServer): Promise<boolean> {
  return (await ask(server, ["kill-server"])) !== undefined;
}
