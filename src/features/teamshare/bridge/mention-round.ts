import { findTask, readLedger } from "#core/ledger/ledger.ts";
import { isOpen } from "#core/ledger/task.ts";
import type { Observer } from "#core/project/project.ts";
import { Refusal } from "#system/problems.ts";
import type { Account } from "../account.ts";
import { isOutage, unlessDenied } from "../api/failure.ts";
import { answerChat, answerOnDocument, answerOnTask } from "../mentions/threads.ts";
import { inboxHints } from "../sync/inbox.ts";
import { taskIfThere } from "../sync/lookup.ts";
import { readMirrors } from "../sync/mirrors.ts";
import type { Synced } from "../sync/sync.ts";
import { withAgentLock } from "../work/agent-lock.ts";

/** How many tasks of each kind one round looks at, since each costs a request. */
const MOST_TASKS = 20;

/** Answers mentions in chat. A thorough round also reads the comments of documents, and of tasks that may have one. */
export function mentionRound(
  account: Account,
  { repositories }: Synced,
  observer: Observer,
  thorough: boolean,
): Promise<number> {
  return withAgentLock(account.agentId, "replies", observer, async () => {
    let answered = 0;
    const attempt = async (answer: () => Promise<number | undefined>): Promise<void> => {
      try {
        answered += (await answer().catch(unlessDenied)) ?? 0;
      } catch (error) {
        if (!(error instanceof Refusal) || isOutage(error)) throw error;
        observer.notice(`Mentions wait. ${error.message}`);
      }
    };
    const hints = thorough ? ((await inboxHints(account).catch(() => undefined)) ?? []) : [];
    const hinted = await Promise.all(hints.slice(0, MOST_TASKS).map((id) => taskIfThere(account, id, true)));
    for (const { project, projectIds } of repositories) {
      for (const projectId of projectIds) {
        await attempt(() => answerChat(project, account, projectId, {}));
        if (!thorough) continue;
        await attempt(async () => {
          let count = 0;
          for (const document of await account.api.documents(projectId))
            count += await answerOnDocument(project, account, document, {});
          return count;
        });
      }
      if (!thorough) continue;
      const ledger = await readLedger(project);
      const pulled = Object.values(readMirrors(project)).filter(({ id, agentId, projectId }) => {
        const task = findTask(ledger, id);
        return agentId === account.agentId && projectIds.includes(projectId) && task && isOpen(task);
      });
      const taskIds = [
        ...pulled
          .sort((a, b) => Number(!a.status) - Number(!b.status))
          .slice(0, MOST_TASKS)
          .map(({ taskId }) => taskId),
        ...hinted.flatMap((task) => (task && projectIds.includes(task.projectId) ? task.id : [])),
      ];
      for (const taskId of new Set(taskIds)) await attempt(() => answerOnTask(project, account, taskId, {}));
    }
    return answered;
  });
}
