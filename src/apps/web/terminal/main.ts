import { Terminal } from "@xterm/xterm";
import type { TerminalEvent } from "#apps/server/board/contract.ts";
import { socketAddress } from "../data/api.ts";

const SMALLEST_FONT = 9;
const LARGEST_FONT = 14;
/** The room that a character of a monospace font takes, for its size. */
const CELL = { width: 0.61, height: 1.22 };
const MARGINS = 24;
const RETRY_MS = 1500;

const screen = document.querySelector("main") as HTMLElement;
const status = document.querySelector("footer") as HTMLElement;
const { fontFamily, backgroundColor, color } = getComputedStyle(screen);
const terminal = new Terminal({
  fontFamily,
  scrollback: 0,
  theme: { background: backgroundColor, foreground: color },
  minimumContrastRatio: 4.5,
});
let socket: WebSocket | undefined;

/** The window keeps its size for everyone, so the type is fitted to it. */
function fitType(): void {
  const across = (screen.offsetWidth - MARGINS) / terminal.cols / CELL.width;
  const down = (screen.offsetHeight - MARGINS) / terminal.rows / CELL.height;
  const size = Math.floor(2 * Math.min(across, down)) / 2;
  terminal.options.fontSize = Math.min(LARGEST_FONT, Math.max(SMALLEST_FONT, size));
}

function type(keys: string): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(keys);
}

function show(event: TerminalEvent): void {
  if ("output" in event) terminal.write(event.output);
  else if ("problems" in event) status.textContent = event.problems.map(({ message }) => message).join(" ");
  else {
    terminal.resize(event.columns, event.rows);
    terminal.options.disableStdin = event.readOnly;
    document.body.classList.toggle("read-only", event.readOnly);
    status.textContent = event.readOnly
      ? "Read-only: typing needs node-pty and tmux 3.2 on the server. You can also run: team attach"
      : "Live. What you type goes to the agent. F6 leaves the terminal.";
    fitType();
  }
}

function connect(): void {
  socket = new WebSocket(socketAddress(`/api/terminal${location.search}`));
  socket.onopen = () => terminal.reset();
  socket.onmessage = ({ data }) => show(JSON.parse(data));
  socket.onclose = ({ wasClean }) => {
    if (!wasClean) status.textContent = "Reconnecting…";
    // Each look for a window that has gone starts tmux, so the page waits for the seat's next launch instead.
    if (!wasClean) setTimeout(connect, RETRY_MS);
  };
}

// Over a slow link, tmux takes a late answer to one of its queries for keys, and types it into the agent. So none is given.
for (const query of [{ final: "c" }, { prefix: ">", final: "c" }, { prefix: ">", final: "q" }, { final: "n" }]) {
  terminal.parser.registerCsiHandler(query, () => true);
}
for (const colourQuery of [4, 10, 11]) terminal.parser.registerOscHandler(colourQuery, () => true);

terminal.open(screen);
terminal.onData(type);
// Otherwise the wheel would reach the agent as arrow keys.
terminal.attachCustomWheelEventHandler(() => false);
terminal.attachCustomKeyEventHandler((event) => {
  if (event.key !== "F6") return true;
  event.preventDefault();
  parent.document.querySelector<HTMLElement>(".bar a")?.focus();
  return false;
});
for (const button of document.querySelectorAll("button")) {
  button.onclick = () => type(JSON.parse(`"${button.value}"`));
}
new ResizeObserver(fitType).observe(screen);
connect();
