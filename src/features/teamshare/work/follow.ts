import { verdictsFolder } from "#core/ledger/reviews.ts";
import { TASKS_FOLDER, THREADS_FOLDER } from "#core/project/ledger-paths.ts";
import { ledgerPath, type Project } from "#core/project/project.ts";
import { problemsOf } from "#system/problems.ts";
import { waitFor } from "#system/watch.ts";
import type { Account } from "../account.ts";
import { pollMs, readSettings } from "../settings.ts";
import { openDesk } from "../sync/check.ts";
import { refreshTask } from "../sync/pull.ts";
import { push } from "../sync/push.ts";

/** Where a change may mean that there is something to send. */
export function ledgerFolders(project: Project): string[] {
  return [ledgerPath(project, TASKS_FOLDER), ledgerPath(project, THREADS_FOLDER), verdictsFolder(project)];
}

/**
 * Mirrors one task while it is worked on: changes here go out as they happen, and each poll brings edits, answers and
 * a closing in. An outage holds up no work. Returns the function that stops it.
 */
export function follow(project: Project, account: Account, taskId: string): () => Promise<void> {
  const settings = readSettings();
  const stop = new AbortController();
  let [nextPoll, failedUntil] = [Date.now() + pollMs(settings), 0];
  let told = "";
  const desk = openDesk(project, account, taskId);
  const look = async (): Promise<undefined> => {
    await desk.serve();
    if (Date.now() < failedUntil) return;
    const listen = Date.now() >= nextPoll;
    if (listen) nextPoll = Date.now() + pollMs(settings);
    const problems = await (async () => {
      if (listen) await refreshTask(project, account, taskId);
      return (await push(project, account, { taskId, listen })).problems;
    })().catch(problemsOf);
    const trouble = problems[0]?.message ?? "";
    if (trouble) failedUntil = nextPoll = Date.now() + pollMs(settings);
    if (trouble && trouble !== told) project.observer.notice(`${trouble} It is tried again later.`);
    told = trouble;
  };
  const following = waitFor(look, {
    folders: () => [desk.folder, ...ledgerFolders(project)],
    pollMs: Math.min(pollMs(settings), 2000),
    signal: stop.signal,
  });
  return async () => {
    stop.abort();
    await following.finally(desk.close);
  };
}
