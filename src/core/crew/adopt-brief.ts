import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { ifPresent } from "#system/files.ts";
import { hasFrontMatter, splitFrontMatter } from "#system/front-matter.ts";
import { refuse } from "#system/problems.ts";
import { newlineOf } from "#system/text.ts";
import { addTasks } from "../ledger/create-task.ts";
import { findTask } from "../ledger/ledger.ts";
import { parseDraft } from "../ledger/task-file.ts";
import { sameId } from "../ledger/task-id.ts";
import { writeLedger } from "../ledger/write.ts";
import { ledgerPath, type Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";

/** Makes a file the brief of a task. A task that exists loses nothing: the text is added to its own, once. */
export async function adoptBrief(project: Project, id: string, source: string, brief: string): Promise<void> {
  authorize(project, "plan");
  const named = hasFrontMatter(brief) ? parseDraft(brief, source).id : undefined;
  if (named && !sameId(named, id)) {
    refuse("wrong-brief", `${source} is the brief of ${named}, not of ${id}.`, `Leave it out: team dispatch ${id}`);
  }
  await writeLedger(project, async (writer) => {
    const task = findTask(writer.ledger, id);
    if (!task) {
      const title = /^(# \S|title\s*:)/im.test(brief) ? undefined : id;
      await addTasks(writer, [{ id, title, brief, briefSource: source }]);
      return;
    }
    if (ifPresent(() => realpathSync(resolve(project.cwd, source))) === ledgerPath(project, task.file)) return;
    const body = hasFrontMatter(brief) ? splitFrontMatter(brief).body : brief;
    const added = body.replaceAll("\r\n", "\n").trim();
    writer.rewrite(task, (text) => {
      if (text.replaceAll("\r\n", "\n").includes(added)) return text;
      project.observer.notice(`Added ${source} to the brief in ${task.file}.`);
      return text + `\n${added}\n`.replaceAll("\n", newlineOf(text));
    });
  });
}
