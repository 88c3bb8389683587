import type { Command } from "commander";
import { type Finding, problemsIn } from "#features/setup/doctor/finding.ts";
import { version } from "#system/self.ts";
import { count } from "#system/text.ts";
import { answering } from "../action.ts";
import { type Answer, changed, formatProblem, paint } from "../output.ts";
import { TERMINAL_OBSERVER } from "../progress.ts";

function findingText(finding: Finding): string {
  const name = finding.check.padEnd(9);
  if (finding.status === "ok") return changed(`${name} ${paint("dim", finding.message)}`);
  return formatProblem(finding, `${finding.status === "fail" ? paint("red", "✗") : paint("yellow", "!")} ${name}`);
}

async function doctor(): Promise<Answer> {
  const { diagnose } = await import("#features/setup/doctor/doctor.ts");
  const checks = await diagnose({ observer: TERMINAL_OBSERVER });
  const problems = problemsIn(checks, ["fail"]);
  const ok = problems.length === 0;
  const verdict = ok ? "Ready." : `${count(problems.length, "problem")} to fix first.`;
  return { ok, json: { version, checks, problems }, text: `${checks.map(findingText).join("\n")}\n\n${verdict}` };
}

export function register(program: Command): void {
  program
    .command("doctor")
    .description("check git, tmux, the agent CLIs, the gates, the ledger and capacity")
    .action(answering(doctor));
}
