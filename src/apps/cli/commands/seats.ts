import { spawnSync } from "node:child_process";
import type { Command } from "commander";
import { down, stopSeat } from "#core/crew/stop.ts";
import { attachCommand, peek } from "#core/crew/window.ts";
import type { Project } from "#core/project/project.ts";
import { refuse } from "#system/problems.ts";
import { count, shellQuote } from "#system/text.ts";
import { reading } from "../action.ts";
import { wholeNumber } from "../arguments.ts";
import { type Answer, changed, next, unchanged } from "../output.ts";

async function peekSeat(project: Project, seat: string, { lines }: { lines?: number }): Promise<Answer> {
  const seen = await peek(project, seat, lines || undefined);
  return { json: seen, text: seen.output };
}

async function attach(
  project: Project,
  seat: string | undefined,
  options: { print?: boolean },
): Promise<Answer | undefined> {
  const command = await attachCommand(project, seat);
  const line = command.map(shellQuote).join(" ");
  if (options.print) return { json: { command }, text: line };
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    refuse("no-terminal", "attach needs a terminal.", `Read the window with team peek, or in a terminal run: ${line}`);
  }
  // Inside the user's own tmux, ours runs nested, which tmux allows only without that variable.
  const env = command.includes("switch-client") ? process.env : { ...process.env, TMUX: undefined };
  process.exitCode = spawnSync(command[0], command.slice(1), { stdio: "inherit", env }).status ?? 1;
  return undefined;
}

async function stop(project: Project, typed: string): Promise<Answer> {
  const stopped = await stopSeat(project, typed);
  const { seat, task, wasRunning } = stopped;
  const head = wasRunning ? changed(`Stopped ${seat}.`) : unchanged(`${seat} was not running.`);
  const advice = `Free the seat with team set ${task} --status todo, or go on: team resume ${seat}`;
  return { json: stopped, text: task && wasRunning ? `${head}\n${next(advice)}` : head };
}

async function stopAll(project: Project): Promise<Answer> {
  const stopped = await down(project);
  const { seats, others, tmux } = stopped;
  const parts = [...seats, others > 0 && count(others, "other process", "other processes"), tmux && "tmux"];
  const ended = parts.filter(Boolean).join(", ");
  const advice = seats.length > 0 ? `\n${next("The work is kept. To go on: team resume")}` : "";
  return { json: stopped, text: ended ? changed(`Stopped ${ended}.${advice}`) : unchanged("Nothing was running.") };
}

export function register(program: Command): void {
  const always = { tolerateBadConfig: true };

  program
    .command("peek <seat>")
    .description("print the last lines of a seat's window")
    .option("-n, --lines <count>", "how many", wholeNumber)
    .action(reading(peekSeat, always));

  program
    .command("attach [seat]")
    .description("show a seat's window in this terminal")
    .option("--print", "print the tmux command instead")
    .action(reading(attach, always));

  program.command("stop <seat>").description("end a seat's agent, and keep its work").action(reading(stop, always));

  program.command("down").description("stop every process of the project").action(reading(stopAll, always));
}
