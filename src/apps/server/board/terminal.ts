import { setTimeout as sleep } from "node:timers/promises";
import type { RawData, WebSocket } from "ws";
import { paneOf, requireLocalSeat, tmuxServer } from "#core/crew/window.ts";
import type { Project } from "#core/project/project.ts";
import { nonce } from "#system/ids.ts";
import { problemsOf, refuse } from "#system/problems.ts";
import { readScreen, type Screen, type TmuxServer, tmuxEnvironment, watchArguments } from "#system/tmux.ts";
import type { TerminalEvent } from "./contract.ts";
import { projectNamed } from "./projects.ts";

/** The little that is used of node-pty, which is optional and so may have no types here. */
interface Pty {
  onData(listener: (output: string) => void): void;
  onExit(listener: () => void): void;
  write(keys: string): void;
  resize(columns: number, rows: number): void;
  pause(): void;
  resume(): void;
  kill(): void;
}

type SpawnPty = (program: string, args: string[], options: object) => Pty;

interface Watched {
  socket: WebSocket;
  server: TmuxServer;
  pane: string;
}

const READ_ONLY_POLL_MS = 700;
const MOST_BUFFERED = 1024 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is the escape sequence that sets a title
const SIZE_IN_TITLE = /\x1b\]0;(\d+)x(\d+)\x07/;

function tell(socket: WebSocket, event: TerminalEvent, onSent?: () => void): void {
  socket.send(JSON.stringify(event), onSent);
}

function closed(): never {
  return refuse("no-window", "The window has closed.", "See the seats: team status");
}

async function startClient({ server, pane }: Watched, { columns, rows }: Screen): Promise<Pty | undefined> {
  try {
    const { spawn }: { spawn: SpawnPty } = await import("node-pty" as string);
    const options = { name: "xterm-256color", cols: columns, rows, cwd: "/", env: tmuxEnvironment() };
    return spawn("tmux", ["-T", "RGB,title", ...watchArguments(server, pane, `watch-${nonce()}`)], options);
  } catch {
    return undefined;
  }
}

/** Ends with the client. */
async function relay(socket: WebSocket, client: Pty, { columns, rows }: Screen): Promise<void> {
  let size = `${columns}x${rows}`;
  tell(socket, { columns, rows, readOnly: false });
  client.onData((output) => {
    const [, width, height] = SIZE_IN_TITLE.exec(output) ?? [];
    // Somebody's real terminal has resized the window, and this one follows.
    if (width && size !== `${width}x${height}`) {
      size = `${width}x${height}`;
      tell(socket, { columns: Number(width), rows: Number(height), readOnly: false });
      client.resize(Number(width), Number(height));
    }
    tell(socket, { output }, () => client.resume());
    if (socket.bufferedAmount > MOST_BUFFERED) client.pause();
  });
  const type = (keys: RawData): void => client.write(keys.toString());
  const end = (): void => client.kill();
  socket.on("message", type).on("close", end);
  if (socket.readyState !== socket.OPEN) end();
  await new Promise<void>((ended) => client.onExit(ended));
  socket.off("message", type).off("close", end);
}

async function mirror({ socket, server, pane }: Watched): Promise<void> {
  let shown = "";
  while (socket.readyState === socket.OPEN) {
    const { columns, rows, text } = (await readScreen(server, pane)) ?? closed();
    if (text !== shown) {
      tell(socket, { columns, rows, readOnly: true });
      tell(socket, { output: `\x1b[?25l\x1b[0m\x1b[H\x1b[2J${text.replaceAll("\n", "\r\n")}` });
    }
    shown = text;
    await sleep(READ_ONLY_POLL_MS);
  }
}

/** Shows a seat's window at the size that it has. The page sends keys as plain text, and gets `TerminalEvent`s. */
export async function serveTerminal(socket: WebSocket, home: Project, query: URLSearchParams): Promise<void> {
  try {
    const project = await projectNamed(home, query.get("project") ?? "home");
    const pane = (await paneOf(project, requireLocalSeat(project, query.get("seat") ?? ""))) ?? closed();
    const watched = { socket, pane, server: tmuxServer(project) };
    const screen = (await readScreen(watched.server, pane)) ?? closed();
    const client = await startClient(watched, screen);
    if (client) await relay(socket, client, screen);
    // Also where tmux is too old for such a client, which then ends at once.
    await mirror(watched);
  } catch (error) {
    tell(socket, { problems: problemsOf(error) });
    socket.close();
  }
}
