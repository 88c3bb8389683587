import type { Config } from "#core/project/config-schema.ts";
import type { Checkout } from "#core/project/repository.ts";
import type { Problem } from "#system/problems.ts";
import type { DetectedCommands } from "../detect/commands.ts";
import type { Folder } from "../detect/toolchain.ts";

/** What a check saw. A `fail` would stop a task from landing; a `warn` is worth mending. */
export type Finding = { check: string } & ({ status: "ok"; message: string } | ({ status: "warn" | "fail" } & Problem));

/** A project as init plans it or as doctor finds it. Checking one writes nothing. */
export interface Subject extends Checkout {
  config: Config;
  folder: Folder;
  detected: DetectedCommands;
}

export function fine(check: string, message: string): Finding {
  return { check, status: "ok", message };
}

export function warning(check: string, problem: Problem): Finding {
  return { check, status: "warn", ...problem };
}

export function failure(check: string, problem: Problem): Finding {
  return { check, status: "fail", ...problem };
}

/** The faults, or else word that there are none. */
export function orFine(faults: Finding[], check: string, message: string): Finding[] {
  return faults.length > 0 ? faults : [fine(check, message)];
}

export function problemsIn(findings: Finding[], statuses: string[] = ["fail", "warn"]): Problem[] {
  return findings.flatMap((finding) => {
    if (finding.status === "ok" || !statuses.includes(finding.status)) return [];
    const { check: _check, status: _status, ...problem } = finding;
    return [problem];
  });
}
