import { constants } from "node:os";
import { code, fence } from "#system/markdown.ts";
import { elapsed, oneLine, some } from "#system/text.ts";
import type { CommandResult, Review } from "../ledger/reviews.ts";
import type { Candidate } from "./candidate.ts";
import type { MergeRefusal } from "./stack.ts";
import type { Failure } from "./trial.ts";

// The words of each verdict but PASS and HOLD.

export type Finding = Pick<Review, "verdict" | "reason" | "summary" | "failure" | "conflicts" | "log">;

export function mergeFinding({ reason, files, markers }: MergeRefusal, base: string): Finding {
  const list = fence(files.slice(0, 100).join("\n"));
  if (reason === "empty") {
    const failure = `The reported commit changes nothing against ${code(base)}. Commit the work, then report again.`;
    return { verdict: "FAIL", reason, summary: `The branch changes nothing against ${base}.`, failure };
  }
  if (reason === "ledger-edited") {
    const failure = `Only \`team\` writes the ledger. Put these back as they were where your branch began, commit, and report again:\n\n${list}`;
    return { verdict: "FAIL", reason, summary: `The branch changes the ledger: ${some(files, 5)}.`, failure };
  }
  if (markers) {
    const failure = `Conflict markers were committed. Resolve them, keeping what both sides meant, in:\n\n${list}`;
    return { verdict: "FAIL", reason, summary: `Conflict markers are left in ${some(files, 5)}.`, failure };
  }
  const summary =
    files.length > 0 ? `Conflicts with ${base} in ${some(files, 5)}.` : `The branch cannot be merged with ${base}.`;
  const failure = `Run ${code(`git merge ${base}`)}, resolve the conflicts keeping what both sides meant, commit, and report again.`;
  return {
    verdict: "FAIL",
    reason,
    summary,
    failure: files.length > 0 ? `${failure} They are in:\n\n${list}` : failure,
    conflicts: files,
  };
}

export function nestedFinding(folders: string[]): Finding | undefined {
  if (folders.length === 0) return undefined;
  const steps =
    "Take each out with `git rm --cached`, then delete its `.git` and add its files, or use `git submodule add`";
  return {
    verdict: "FAIL",
    reason: "setup",
    summary: `The files of ${some(folders, 5)} are not in the commit.`,
    failure: `These folders are git repositories of their own, so nobody else would get their files. ${steps}:\n\n${fence(folders.join("\n"))}`,
  };
}

/** Why nothing can be run for a candidate, if so. */
export function unrunnableFinding({ task, acceptance }: Candidate, hasGates: boolean): Finding | undefined {
  if (acceptance.syntaxError) {
    const failure = `Correct the acceptance in ${code(task.file)}:\n\n${fence(acceptance.syntaxError)}`;
    return { verdict: "ERROR", reason: "could-not-run", summary: "The brief's acceptance is not valid bash.", failure };
  }
  if (hasGates || acceptance.commands.length > 0) return undefined;
  const failure = `Add a gate with \`team config set gates "npm test"\`, or acceptance with \`team set ${task.id} --accept "…"\`.`;
  return {
    verdict: "ERROR",
    reason: "no-gates",
    summary: "There is no gate and no acceptance, so nothing can be proved.",
    failure,
  };
}

function howItEnded({ exitCode, timedOut, ms }: CommandResult): string {
  if (timedOut) return `was stopped at its timeout, after ${elapsed(ms)}`;
  const signal = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128)?.[0];
  return `exited ${exitCode}${signal ? ` (${signal})` : ""}`;
}

const CLOSED_PIPE =
  "Exit 141 means a closed pipe: a reader such as `head` or `grep -q` stopped early, and under `pipefail` the writer's " +
  "SIGPIPE fails the command. Let the reader take all the input, as in `grep pattern >/dev/null`.";

/** `owner` is the task that is being judged, where another's acceptance may be the one that failed. */
export function failureFinding(
  { command, task, output, failingTests, firstFailure, log }: Failure,
  owner: string,
): Finding {
  const whose = task && task !== owner ? ` (acceptance of ${task}, which passes without this change)` : "";
  const failure = [
    `${code(oneLine(command.run, 300))} ${howItEnded(command)}${whose}${output ? ". Its output ends:" : ", and printed nothing."}`,
    output && fence(output),
    firstFailure && !output.includes(firstFailure) && `The first failure, further up:\n\n${fence(firstFailure)}`,
    failingTests.some((name) => !output.includes(name)) && `Failing tests: ${failingTests.map(code).join(", ")}.`,
    command.exitCode === 141 && CLOSED_PIPE,
  ];
  return {
    verdict: "FAIL",
    reason: command.timedOut ? "timeout" : command.kind,
    summary: `${oneLine(command.run, 80)} ${howItEnded(command)}${whose}.`,
    failure: failure.filter(Boolean).join("\n\n"),
    log,
  };
}

/** The same failure, where the base has it too. */
export function baseFinding(failure: Failure, owner: string, base: string): Finding {
  const { summary, ...finding } = failureFinding(failure, owner);
  const cannotRun = failure.command.kind === "setup" || [126, 127].includes(failure.command.exitCode);
  return {
    ...finding,
    verdict: "ERROR",
    reason: cannotRun ? "could-not-run" : "base-red",
    summary: `${summary} It fails on ${base} too.`,
  };
}

export function rewriteFinding(files: string[]): Finding {
  const failure = `What passed is not what was committed. Commit these files as the gates leave them, or stop the code that rewrites them:`;
  return {
    verdict: "FAIL",
    reason: "gate",
    summary: `Tracked files changed while the gates ran: ${some(files, 5)}.`,
    failure: `${failure}\n\n${fence(files.slice(0, 100).join("\n"))}`,
  };
}
