import { ledgerProblems } from "#core/ledger/dependencies.ts";
import { readLedger } from "#core/ledger/ledger.ts";
import { type OpenOptions, openProject, type Project } from "#core/project/project.ts";
import { which } from "#system/exec.ts";
import { isInside } from "#system/files.ts";
import { problemsOf } from "#system/problems.ts";
import { count } from "#system/text.ts";
import { detectCommands, projectFolder } from "../detect/commands.ts";
import { findFormatterClashes } from "../init/formatters.ts";
import { findHiddenLedger } from "../init/hidden-ledger.ts";
import { planSkills } from "../init/skills.ts";
import { checkCapacity } from "./capacity.ts";
import { type Finding, failure, orFine, type Subject, warning } from "./finding.ts";
import { checkGates } from "./gates.ts";
import { checkHarnesses } from "./harnesses.ts";
import { checkPrograms } from "./programs.ts";
import { checkRepository } from "./repository.ts";
import { checkHooks, checkPlaybooks } from "./scripts.ts";

async function checkLedger(project: Project, subject: Subject): Promise<Finding[]> {
  const [ledger, hidden] = await Promise.all([readLedger(project), findHiddenLedger(project.root)]);
  const faults = [
    ...ledgerProblems(ledger).map((problem) => failure("ledger", problem)),
    ...[hidden ?? [], findFormatterClashes(project.root, subject.folder)]
      .flat()
      .map(({ problem }) => warning("ledger", problem)),
  ];
  if (isInside(project.root, project.stateDir)) {
    const message = "TEAM_HOME is inside the repository, where a checkout would find the parent's dependencies.";
    faults.push(failure("ledger", { code: "nested-state", message, fix: "Run: unset TEAM_HOME" }));
  }
  return orFine(faults, "ledger", `${count(ledger.tasks.length, "task")}, state in ${project.stateDir}`);
}

function checkSkills(project: Project): Finding[] {
  return planSkills(project, "link").broken.map((path) => {
    const message = `${path} links to a copy of team that is gone.`;
    return warning("skills", { code: "broken-skill", message, fix: "Link it again: team init --yes" });
  });
}

/** One check that cannot run hides no other. */
async function attempt(check: string, run: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await run();
  } catch (error) {
    return problemsOf(error).map((problem) => failure(check, problem));
  }
}

async function checkProject(options: OpenOptions): Promise<Finding[]> {
  const project = await openProject(options);
  const folder = await projectFolder(project.root);
  const subject = { ...project, folder, detected: detectCommands(project.root, folder) };
  const findings = await Promise.all([
    attempt("base", () => checkRepository(subject)),
    attempt("agents", () => checkHarnesses(subject, true)),
    attempt("gates", () => checkGates(subject)),
    attempt("ledger", () => checkLedger(project, subject)),
    attempt("playbooks", () => checkPlaybooks(project)),
    attempt("hooks", () => checkHooks(project)),
    attempt("skills", () => checkSkills(project)),
    attempt("capacity", () => checkCapacity(project)),
  ]);
  return findings.flat();
}

/** Runs no gate and changes nothing in the repository. */
export async function diagnose(options: OpenOptions): Promise<Finding[]> {
  const findings = await Promise.all([
    checkPrograms(),
    which("git") ? attempt("project", () => checkProject(options)) : [],
  ]);
  return findings.flat();
}
