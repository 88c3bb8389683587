import type { Command } from "commander";
import { addNote } from "#core/mail/notes.ts";
import type { Project } from "#core/project/project.ts";
import { count } from "#system/text.ts";
import { reading, writing } from "../action.ts";
import { textOf } from "../arguments.ts";
import { beginAttempt } from "../attempt.ts";
import { type Answer, changed, unchanged } from "../output.ts";

async function note(project: Project, id: string, words: string[]): Promise<Answer> {
  const said = await textOf(words);
  const added = await addNote(project, id, said, beginAttempt(project, said).id);
  const text = added.applied
    ? `Noted in the thread of ${added.task}.`
    : `Stored. It joins the thread of ${added.task} once the ledger can be written.`;
  return { json: { note: added }, text: changed(text) };
}

async function decide(project: Project, words: string[], { why }: { why: string }): Promise<Answer> {
  const { recordDecision } = await import("#core/ledger/decisions.ts");
  const text = await textOf(words);
  const decision = await recordDecision(project, text, why, beginAttempt(project, text).id);
  return { json: { decision }, text: changed(`Recorded ${decision.id} in docs/team/DECISIONS.md.`) };
}

async function commit(project: Project, { message }: { message?: string }): Promise<Answer> {
  const { commitLedger } = await import("#core/ledger/commit.ts");
  const result = await commitLedger(project, message);
  const text = result.commit
    ? changed(`Committed ${count(result.files.length, "ledger file")} as ${result.commit.slice(0, 12)}.`)
    : unchanged("The ledger has no uncommitted changes.");
  return { json: result, text };
}

export function register(program: Command): void {
  program.command("note <id> <text...>").description("add to a task's thread").action(reading(note));

  program
    .command("decide <text...>")
    .description("record a decision")
    .requiredOption("--why <text>", "the reason for it")
    .action(writing(decide));

  program
    .command("commit")
    .description("commit the ledger's pending changes, and nothing else")
    .option("-m, --message <title>", "the commit's title")
    .action(writing(commit));
}
