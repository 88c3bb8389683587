import { expect } from "vitest";
import { brief, type Files, project, type Sandbox } from "./sandbox.ts";

/** Commits one file named after the task, with one more line on each attempt. */
export const COMMIT = 'echo "$TEAM_TASK" >> "$TEAM_TASK.txt"; git add -A; git commit -qm "Work on $TEAM_TASK"';

/** Waits until the test calls `release` for this task. */
export const HOLD = 'until [ -e "$WORK/release" ]; do sleep 0.05; done';

const WORKER = `export WORK="$HOME/work/$TEAM_TASK"; mkdir -p "$WORK"
echo "$TEAM_SEAT" >> "$WORK/launches"; attempt=$(($(wc -l < "$WORK/launches")))
cp "$TEAM_PROMPT_FILE" "$WORK/.prompt"; mv "$WORK/.prompt" "$WORK/prompt-$attempt"
while [ "$attempt" -gt 0 ] && [ ! -e "$WORK/script-$attempt" ]; do attempt=$((attempt - 1)); done
if [ "$attempt" -gt 0 ]; then exec bash -e "$WORK/script-$attempt"; fi
${COMMIT}`;

/** A seat whose worker runs what `script` gave its task, and otherwise COMMIT. Exiting 0 with a commit is a report. */
export const SCRIPTED = { harness: "command", command: ["bash", "-ec", WORKER] };

/** A project with the scripted seats dev and ops, and a `todo` task for each id. */
export function crew(ids: string[] = ["T1"], config: object = {}, files: Files = {}) {
  const tasks = ids.map((id) => [`docs/team/tasks/${id}.md`, brief({ id, title: `Do ${id}` })]);
  return project({ agents: { dev: SCRIPTED, ops: SCRIPTED }, ...config }, { ...Object.fromEntries(tasks), ...files });
}

/** A file in the folder that a task's scripts know as $WORK. */
export function workFile(box: Sandbox, id: string, name: string) {
  return `${box.home}/work/${id}/${name}`;
}

/** The bash that each launch of a task runs in its worktree, in order. The last serves all later launches. */
export function script(box: Sandbox, id: string, ...attempts: string[]) {
  box.write(Object.fromEntries(attempts.map((text, at) => [workFile(box, id, `script-${at + 1}`), text])));
}

export function release(box: Sandbox, id: string) {
  box.write({ [workFile(box, id, "release")]: "" });
}

/** Waits for a file that a script writes in $WORK, and gives its text. */
export async function written(box: Sandbox, id: string, name: string) {
  const file = workFile(box, id, name);
  await expect.poll(() => box.exists(file) && box.read(file), { interval: 20 }).toBeTruthy();
  return box.read(file);
}

/** The prompt of a task's nth launch, once that has begun. */
export function promptOf(box: Sandbox, id: string, launch = 1) {
  return written(box, id, `prompt-${launch}`);
}

/** Dispatches a task and waits for its report. Gives the document of dispatch. */
export async function work(box: Sandbox, id: string, ...seat: string[]) {
  const dispatched = JSON.parse((await box.ok("dispatch", ...seat, id, "--json")).stdout);
  await box.ok("wait", id, "--timeout", "60");
  return dispatched;
}
