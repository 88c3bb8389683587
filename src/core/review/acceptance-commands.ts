import { childEnvironment } from "#system/environment.ts";
import { exec } from "#system/exec.ts";
import { shellQuote } from "#system/text.ts";
import type { CommandResult } from "../ledger/reviews.ts";

export interface SplitScript {
  commands: string[];
  /** What bash says of the lines at the end that make no command. */
  syntaxError?: string;
}

/** A command is the fewest whole lines that `bash -n` accepts without a warning. */
export async function splitCommands(script: string): Promise<SplitScript> {
  const commands: string[] = [];
  let pending: string[] = [];
  let complaint = "";
  for (const line of script.split("\n")) {
    if (pending.length === 0 && /^\s*(#|$)/.test(line)) continue;
    pending.push(line);
    complaint = "the last line ends in a backslash";
    if (/(?<!\\)(\\\\)*\\$/.test(line)) continue;
    // LC_ALL, since a locale that is not installed would make a warning of its own.
    const check = await exec("bash", ["-O", "extglob", "-n"], {
      input: `${pending.join("\n")}\n`,
      env: childEnvironment({ LC_ALL: "C" }),
    });
    complaint = check.stderr.trim();
    if (check.exitCode !== 0 || complaint) continue;
    commands.push(pending.join("\n").trim());
    pending = [];
  }
  return pending.length > 0 ? { commands, syntaxError: `${pending[0]}: ${complaint}` } : { commands };
}

/** One script for one bash. It checks each command's own status, which `set -e` misses for `a && b` and `! a`. */
export function acceptanceProgram(commands: string[], clockFile: string): string {
  const tick = `builtin echo "\${EPOCHREALTIME:-$SECONDS}" >> ${shellQuote(clockFile)}`;
  const steps = commands.flatMap((command) => [
    `builtin printf '$ %s\\n' ${shellQuote(command)}`,
    command,
    'team_status=$?; [ "$team_status" = 0 ] || exit "$team_status"',
    tick,
  ]);
  return ["set -e -o pipefail", tick, ...steps, ""].join("\n");
}

/** Each command that began, from the clock file's ticks and from how the script as a whole ended. */
export function acceptanceResults(
  commands: string[],
  clock: string,
  end: Omit<CommandResult, "kind" | "run">,
): CommandResult[] {
  const ticks = clock.split("\n").flatMap((tick) => (tick ? Number(tick.replace(",", ".")) * 1000 : []));
  const results = commands.slice(0, Math.max(0, ticks.length - 1)).map(
    (run, at): CommandResult => ({
      kind: "acceptance",
      run,
      exitCode: 0,
      ms: Math.round((ticks[at + 1] ?? 0) - (ticks[at] ?? 0)),
    }),
  );
  if (results.length === commands.length && end.exitCode === 0) return results;
  // An EXIT trap can fail a script whose last command has passed.
  if (results.length === commands.length) results.pop();
  const ms = Math.max(0, end.ms - results.reduce((sum, result) => sum + result.ms, 0));
  const skippedSome = end.exitCode === 0 && results.length < commands.length - 1;
  return [
    ...results,
    { kind: "acceptance", run: commands[results.length] ?? "", ...end, ms, exitCode: skippedSome ? 1 : end.exitCode },
  ];
}
