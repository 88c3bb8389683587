import { constants } from "node:os";
import { type Command, CommanderError } from "commander";
import { errorCode, Refusal, USAGE } from "#system/problems.ts";
import { version } from "#system/self.ts";
import { groupsFor } from "./groups.ts";
import { printFailure } from "./output.ts";
import { TeamCommand } from "./team-command.ts";

const words = process.argv.slice(2);

function addJsonOption(command: Command): void {
  command.option("--json", "print one JSON document");
  for (const child of command.commands) addJsonOption(child);
}

/** Commander reports wrong usage in its own words, which become a problem like any other. */
function usageRefusal(error: CommanderError): Refusal {
  const command = words.find((word) => !word.startsWith("-"));
  const known = error.code !== "commander.unknownCommand" && command;
  const message = error.code === "commander.help" ? "A command is missing." : error.message.replace(/^error: /, "");
  const dash = error.code === "commander.unknownOption" ? "If that is text, put -- before it. " : "";
  return new Refusal([{ code: USAGE, message, fix: `${dash}See: team ${known ? `${command} ` : ""}--help` }]);
}

async function main(): Promise<void> {
  const program = new TeamCommand("team")
    .description("Give one agent ownership of a git project, and land only what is proved.")
    .version(version, "-V, --version", "print the version")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  for (const group of groupsFor(words)) {
    program.commandsGroup(`${group.heading}:`);
    (await group.load()).register(program);
  }
  addJsonOption(program);
  if (words.length === 0) program.outputHelp();
  else await program.parseAsync();
}

function fail(error: unknown): void {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  printFailure(error instanceof CommanderError ? usageRefusal(error) : error, words.includes("--json"));
}

// Exiting, where dying would not, runs the handlers that end a gate's processes.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => {
    if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal]);
  });
}

process.on("uncaughtException", (error) => {
  // A reader that has had enough, such as `head`, is no failure.
  if (errorCode(error) !== "EPIPE") fail(error);
  process.exit();
});

main().catch(fail);
