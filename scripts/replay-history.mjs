// Usage: node scripts/replay-history.mjs [RANGE]
// Submits each commit of this repository as a task on its parent, with no `may-change`, and prints the verdicts.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const source = join(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "team-replay-"));
const clone = join(scratch, "clone");
const env = { PATH: process.env.PATH, HOME: scratch, TEAM_HOME: join(scratch, "state"), LANG: "C.UTF-8" };
const git = (cwd, ...args) => execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
const lines = (text) => text.split("\n").filter(Boolean);
const team = (...args) => spawnSync(process.execPath, [join(scratch, "bin/team.mjs"), ...args], { cwd: clone, env });

/** The whole suite would take hours, so the gate runs the test files that the commit touches, old and new. */
function gateFor(commit) {
  const touched = lines(
    git(source, "diff", "--name-only", "--no-renames", `${commit}^`, commit, "--", "test/*.test.ts"),
  );
  const tests = `node_modules/.bin/vitest run --maxWorkers 1 --passWithNoTests ${touched.join(" ")}`;
  return touched.length > 0 ? `node scripts/build.mjs && ${tests}` : "node scripts/build.mjs";
}

function replay(commit, id) {
  git(clone, "checkout", "-q", "-f", "-B", "main", `${commit}^`);
  const config = {
    format: 1,
    setup: `ln -s ${JSON.stringify(join(source, "node_modules"))} .`,
    gates: [gateFor(commit)],
  };
  writeFileSync(join(clone, ".team/config.yaml"), JSON.stringify(config));
  team("task", id, "--title", git(source, "log", "-1", "--format=%s", commit));
  const { review, problems } = JSON.parse(team("review", id, "--branch", commit, "--json").stdout);
  if (!review) throw new Error(problems[0].message);
  return review;
}

try {
  for (const folder of ["bin", "dist", "templates"])
    cpSync(join(source, folder), join(scratch, folder), { recursive: true });
  git(source, "clone", "-q", "--shared", ".", clone);
  mkdirSync(join(clone, ".team"));
  const commits = lines(
    git(source, "rev-list", "--reverse", "--min-parents=1", "--max-parents=1", process.argv[2] ?? "HEAD~40..HEAD"),
  );
  const totals = {};
  for (const [at, commit] of commits.entries()) {
    const { verdict, reason, summary } = replay(commit, `T${at + 1}`);
    const label = [verdict, reason].filter(Boolean).join(" ");
    const changesTests =
      git(source, "diff", "--name-only", "--diff-filter=MDR", `${commit}^`, commit, "--", "test") !== "";
    const kind = `${label}, ${changesTests ? "changing existing test files" : "leaving them alone"}`;
    totals[kind] = (totals[kind] ?? 0) + 1;
    console.log(`${git(source, "log", "-1", "--format=%h %s", commit)}\n  ${label}: ${summary}`);
  }
  console.table(totals);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
