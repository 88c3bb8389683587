import { EVENTS, firstLineFault, hookScripts, hooksNamed } from "#core/project/events.ts";
import { HOOKS_FOLDER } from "#core/project/ledger-paths.ts";
import { ledgerPath, type Project } from "#core/project/project.ts";
import { isExecutable } from "#system/exec.ts";
import { shellQuote } from "#system/text.ts";
import { type Finding, failure, warning } from "./finding.ts";

export function checkPlaybooks({ playbooks }: Project): Finding[] {
  return playbooks.flatMap((entry) =>
    "problems" in entry ? entry.problems.map((problem) => failure("playbooks", problem)) : [],
  );
}

/** Other files there may be a hook's helpers, or be run by a schedule, so only a name that looks like an event's is doubted. */
export function checkHooks(project: Project): Finding[] {
  const called = EVENTS.flatMap((event) => hooksNamed(project, event));
  return hookScripts(project).flatMap((script) => {
    const file = `${HOOKS_FOLDER}/${script}`;
    if (called.includes(script)) {
      if (isExecutable(ledgerPath(project, file))) {
        const fault = firstLineFault(ledgerPath(project, file));
        const fix = "Save it as plain UTF-8 with LF line ends.";
        return fault ? warning("hooks", { code: "first-line", message: `${file} ${fault}.`, fix }) : [];
      }
      const fix = `Run: chmod +x ${shellQuote(file)}`;
      return warning("hooks", { code: "not-executable", message: `${file} is not an executable file.`, fix });
    }
    const meant = EVENTS.find((event) => new RegExp(`^((on|post)[-_]?)?${event.slice(0, 4)}`, "i").test(script));
    if (!meant) return [];
    const fix = `To run it on ${meant}, name it ${meant} or ${meant}.SOMETHING`;
    return warning("hooks", { code: "unknown-hook", message: `No event runs ${file}.`, fix });
  });
}
