import { readTail } from "#system/files.ts";
import { type LoggedRun, runLogged } from "#system/logged-run.ts";
import { fence } from "#system/markdown.ts";
import { errorCode, errorMessage } from "#system/problems.ts";
import { elapsed } from "#system/text.ts";
import { heldMail, unreadMail } from "../mail/mailbox.ts";
import { tellPm } from "../mail/send.ts";
import { projectRedactor } from "../project/local-files.ts";
import { registerProcess } from "../project/processes.ts";
import type { Project } from "../project/project.ts";
import { AUTOMATION } from "../project/seats.ts";
import { pathWithTeam } from "../project/shim.ts";
import { teamHome } from "../project/state-folder.ts";

const TAIL_BYTES = 2000;

const CANNOT_START: Record<string, string> = {
  EACCES: "it is not an executable file. Run chmod +x on it",
  ENOENT: "it, or the interpreter on its #! line, is missing",
};

/** Runs one of the project's own scripts, and says how it failed if it did. Its `team` commands act as the seat `team`. */
export async function runScript(project: Project, run: LoggedRun): Promise<string | undefined> {
  let unregister = (): void => {};
  try {
    const identity = { TEAM_HOME: teamHome(), TEAM_PROJECT: project.id, TEAM_SEAT: AUTOMATION.name };
    const { exitCode, timedOut } = await runLogged({
      ...run,
      env: { ...identity, PATH: pathWithTeam(project, process.env.PATH), ...run.env },
      onStart: (tree) => {
        unregister = registerProcess(project, tree);
      },
    });
    if (timedOut) return `was stopped at its timeout of ${elapsed(run.timeoutMs)}`;
    return exitCode === 0 ? undefined : `exited ${exitCode}`;
  } catch (error) {
    return `could not start: ${CANNOT_START[errorCode(error) ?? ""] ?? errorMessage(error)}`;
  } finally {
    unregister();
  }
}

/** A script that fails on every event makes one message, until the PM has read that. */
export async function tellOfFailure(project: Project, subject: string, how: string, log: string): Promise<void> {
  const opening = `${subject} failed`;
  if ([...heldMail(project), ...unreadMail(project, "pm")].some(({ text }) => text.startsWith(opening))) return;
  // More is redacted than is kept, so that the cut cannot leave half a secret behind.
  const output = projectRedactor(project)(readTail(log, 8 * TAIL_BYTES))
    .slice(-TAIL_BYTES)
    .trim();
  const evidence = output && `\n\nIts output ends:\n\n${fence(output)}\n\nAll of it is in ${log}`;
  await tellPm(project, { text: `${opening}: it ${how}.${evidence}` });
}
