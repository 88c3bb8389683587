import type { Sandbox } from "./sandbox.ts";

/** The state of the seat that has a task. */
export async function seatOf(box: Sandbox, id: string) {
  return (await box.json("wait", id, "--timeout", "0")).seat;
}

/** Runs a command of the project's own tmux server, and gives its output. */
export async function tmux(box: Sandbox, ...args: string[]) {
  const { command } = await box.json("attach", "--print");
  const socket = command[command.indexOf("-S") + 1];
  return (await box.spawn("tmux", ["-S", socket, ...args]).done).stdout.trim();
}
