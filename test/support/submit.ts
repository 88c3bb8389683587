import { expect } from "vitest";
import { brief, type Files, type Sandbox } from "./sandbox.ts";

export interface Submission {
  /** More front matter. */
  fields?: object;
  accept?: string;
}

/** Writes a task, commits its work on a branch of its own and reports that. Gives the commit. */
export async function submit(box: Sandbox, id: string, files: Files, { fields, accept }: Submission = {}) {
  const file = `docs/team/tasks/${id}.md`;
  if (!box.exists(file)) box.write({ [file]: brief({ id, title: `Do ${id}`, ...fields }, accept) });
  const commit = box.branch(`task/${id}`, files);
  await box.ok("report", id, "--branch", `task/${id}`, "--summary", "All tests pass.");
  return commit;
}

/** A gate that counts its runs in the scratch HOME before it does its work. */
export function counted(command: string) {
  return `echo >> "$HOME/gate-runs"; ${command}`;
}

export function gateRuns(box: Sandbox) {
  const file = `${box.home}/gate-runs`;
  return box.exists(file) ? box.read(file).length : 0;
}

/** The tasks that a branch has landed, oldest first. */
export function landedOn(box: Sandbox, branch = "main") {
  return box
    .git("log", "--reverse", "--format=%(trailers:key=Team-Task,valueonly)", branch)
    .split("\n")
    .filter(Boolean);
}

/** "FAIL gate", or "PASS". */
export async function verdictOf(box: Sandbox, id: string, ...flags: string[]) {
  const { review, problems } = await box.json("review", id, ...flags);
  return review ? [review.verdict, review.reason].filter(Boolean).join(" ") : JSON.stringify(problems);
}

/** What the pulse has logged, which costs no process to read. */
export function pulseLogged(box: Sandbox) {
  return expect.poll(() => box.read(box.state("logs/pulse.log")));
}
