import { statSync } from "node:fs";
import { brief, type Sandbox } from "../../test/support/sandbox.ts";
import type { Bench } from "../frame.ts";
import { halfFreshWorktree, sourceFiles } from "../projects.ts";

const WORKER = 'cp "$TEAM_PROMPT_FILE" "$HOME/$TEAM_TASK"; echo done > "$TEAM_TASK"; git add -A; git commit -qm Work';

function projectOf(bench: Bench, fileCount: number): Sandbox {
  const files = sourceFiles(fileCount);
  for (let run = 0; run <= bench.settings.runs; run++) {
    files[`docs/team/tasks/T${run}.md`] = brief({ id: `T${run}`, title: `Task ${run}` }, "true");
  }
  return bench.project({ agents: { dev: { harness: "command", command: WORKER } } }, files);
}

/** From the start of `dispatch` until the worker has copied its prompt, on a seat that the run before has used. */
async function untilBriefed(box: Sandbox, run: number): Promise<number> {
  const id = `T${run}`;
  const started = Date.now();
  await box.ok("dispatch", id);
  await box.ok("wait", id);
  await box.ok("set", id, "--status", "dropped");
  return statSync(`${box.home}/${id}`).mtimeMs - started;
}

export default async function dispatch(bench: Bench): Promise<void> {
  const small = projectOf(bench, 100);
  await bench.interval("`dispatch` until the worker has its brief", { n: 10 }, (run) => untilBriefed(small, run));
  const large = projectOf(bench, 20_000);
  const ms = halfFreshWorktree(large);
  await bench.interval("the same on 20,000 files; half a `git worktree add`", { ms }, (run) =>
    untilBriefed(large, run),
  );
}
