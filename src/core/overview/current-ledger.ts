import { type Ledger, ledgerOf, readLedger } from "../ledger/ledger.ts";
import { listDeferred, withDeferred } from "../mail/deferred.ts";
import type { Project } from "../project/project.ts";

/** The ledger as reads show it: with the reports that workers have stored and nobody has applied yet. */
export async function currentLedger(
  project: Project,
  stored = listDeferred(project),
  read = readLedger,
): Promise<Ledger> {
  const ledger = await read(project);
  if (stored.length === 0) return ledger;
  return ledgerOf(
    ledger.tasks.map((task) => withDeferred(project, task, stored).task),
    ledger.unreadable,
  );
}
