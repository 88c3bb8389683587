import { existsSync } from "node:fs";
import { type Project, statePath } from "../project/project.ts";
import type { SeatRecord } from "./seat-record.ts";

/**
 * Runs the teardown of the playbook that a seat's task was launched with. It needs the crew lock, so that the worktree
 * gets no other task before it has ended.
 */
export async function tearDown(project: Project, record: SeatRecord): Promise<void> {
  const { teardown, task, cwd, port, launch } = record;
  if (!teardown || !existsSync(cwd)) return;
  const { runScript, tellOfFailure } = await import("../hooks/script.ts");
  const log = statePath(project, "logs", "hooks", `teardown-${launch}.log`);
  const failure = await runScript(project, {
    command: ["bash", "-e", "-o", "pipefail", "-c", teardown.run],
    cwd,
    log,
    timeoutMs: teardown.timeout,
    env: { TEAM_TASK: task, TEAM_PORT: String(port) },
  });
  if (!failure) return;
  project.observer.notice(`The teardown of ${task} ${failure}. See ${log}`);
  await tellOfFailure(project, `The teardown of ${task}`, failure, log);
}
