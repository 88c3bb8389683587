import { currentBranch } from "#core/project/repository.ts";
import { which } from "#system/exec.ts";
import { gitOptional, resolveCommit } from "#system/git.ts";
import { shellQuote } from "#system/text.ts";
import { type Finding, failure, orFine, type Subject } from "./finding.ts";

async function baseFaults(subject: Subject): Promise<Finding[]> {
  const { base } = subject.config;
  const [tip, current] = await Promise.all([resolveCommit(subject.root, `refs/heads/${base}`), currentBranch(subject)]);
  const fault = (code: string, message: string, fix: string): Finding[] => [failure("base", { code, message, fix })];
  if (current === base) {
    const fix = 'Make the first one: git add -A && git commit -m "First commit"';
    return tip ? [] : fault("no-commit", `${base} has no commit yet, so no task can start.`, fix);
  }
  const rename = `team config set base ${shellQuote(current ?? "BRANCH")}`;
  if (!tip) return fault("no-base", `There is no branch ${base}.`, `Name the branch that work lands on: ${rename}`);
  return fault(
    "base-not-checked-out",
    `The ledger is written where ${base} is checked out, and no checkout with a config has it.`,
    `${current ? `To land on ${current} instead: ${rename}. Otherwise` : "Run"}: git switch ${shellQuote(base)}`,
  );
}

async function identityFaults({ root }: Subject): Promise<Finding[]> {
  if (await gitOptional(root, ["var", "GIT_COMMITTER_IDENT"])) return [];
  const fix = 'Run: git config --global user.name "Your Name" && git config --global user.email you@example.com';
  return [failure("base", { code: "no-identity", message: "git has no name and email to commit with.", fix })];
}

async function remoteFaults({ root, config: { land, remote } }: Subject): Promise<Finding[]> {
  const faults: Finding[] = [];
  if (land !== "local" && !(await gitOptional(root, ["remote", "get-url", remote]))) {
    const message = `land is ${land}, but there is no remote ${remote}.`;
    faults.push(failure("base", { code: "no-remote", message, fix: `Add it: git remote add ${remote} URL` }));
  }
  if (land === "pr" && !which("gh")) {
    const fix = "Install the GitHub CLI from https://cli.github.com, then run: gh auth login";
    faults.push(failure("base", { code: "not-installed", message: "land is pr, but gh is not on PATH.", fix }));
  }
  return faults;
}

export async function checkRepository(subject: Subject): Promise<Finding[]> {
  const faults = await Promise.all([baseFaults, identityFaults, remoteFaults].map((check) => check(subject)));
  return orFine(faults.flat(), "base", `${subject.config.base}, land: ${subject.config.land}`);
}
