import type { Command } from "commander";
import type { Account, AccountOptions } from "#features/teamshare/account.ts";
import type { ChoiceOptions } from "#features/teamshare/work/choice.ts";
import type { RunOptions } from "#features/teamshare/work/run-task.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { count } from "#system/text.ts";
import { choiceOf } from "../arguments.ts";
import { type Answer, changed, next, paint, unchanged, writeLine } from "../output.ts";
import { TERMINAL_OBSERVER as observer } from "../progress.ts";
import { asAgent, confirmed, decimal, remoteId, withAccountOptions, withModelOptions } from "./options.ts";

type WorkFlags = AccountOptions & Omit<RunOptions, "observer"> & { task?: string };
type ReplyFlags = AccountOptions & ChoiceOptions & { cwd?: string };

interface BuildFlags extends WorkFlags {
  project: string;
  once?: boolean;
  dryRun?: boolean;
  onFail: "ask" | "stop";
  blockedWait?: string;
  draft?: string;
  go?: boolean;
}

const texts = (): Promise<typeof import("./work-text.ts")> => import("./work-text.ts");

async function inTurn<T>({ agentId }: Account, activity: "work" | "replies", work: () => Promise<T>): Promise<T> {
  return (await import("#features/teamshare/work/agent-lock.ts")).withAgentLock(agentId, activity, observer, work);
}

async function pull(account: Account, { project }: AccountOptions & { project?: string }): Promise<Answer> {
  const { sync } = await import("#features/teamshare/sync/sync.ts");
  return (await texts()).syncedAnswer(await sync(account, observer, { project }));
}

export function run(account: Account, flags: WorkFlags): Promise<Answer> {
  return inTurn(account, "work", async () => {
    const { nextTask } = await import("#features/teamshare/work/next-task.ts");
    const taskId = flags.task ?? (await nextTask(account, observer, flags.cwd));
    if (!taskId) return { json: { task: null }, text: unchanged(`${account.name} has no task that can go on now.`) };
    const { runTask } = await import("#features/teamshare/work/run-task.ts");
    const { onEvent, workedJson, workedText } = await texts();
    const worked = await runTask(account, taskId, { ...flags, observer, onEvent });
    return { ok: worked.manual || worked.task.status === "done", json: workedJson(worked), text: workedText(worked) };
  });
}

async function build(account: Account, flags: BuildFlags): Promise<Answer> {
  const { project: projectId, draft: goal, dryRun } = flags;
  if (goal !== undefined && !goal.trim()) refuse(USAGE, "The goal is empty.", 'Give one: --draft "…"');
  if (flags.go && !goal) refuse(USAGE, "--go belongs to --draft.", "Leave it out.");
  const project = await (await import("#features/teamshare/links.ts")).repositoryOf(projectId, observer, flags.cwd);
  const { build, readQueue } = await import("#features/teamshare/work/build.ts");
  const { onEvent, queueText, workedJson, workedText } = await texts();
  const { draftQueue, planTasks } = await import("#features/teamshare/work/draft.ts");
  const listing = (tasks: { title: string }[]): string =>
    tasks.map(({ title }, at) => `${at + 1}. ${title}`).join("\n");
  if (dryRun && goal) {
    const { tasks } = await planTasks(project, account, projectId, goal, flags);
    return { json: { drafted: tasks }, text: listing(tasks) };
  }
  if (dryRun) return readQueue(account, projectId).then((queue) => ({ json: { queue }, text: queueText(queue) }));
  return inTurn(account, "work", async () => {
    const drafted = goal ? await draftQueue(project, account, projectId, goal, flags) : undefined;
    if (drafted) writeLine(process.stderr, listing(drafted));
    if (drafted && !flags.go && !(await confirmed("Build them now?"))) {
      const hint = next(`Look them over in TeamShare, then run: team teamshare build --project ${projectId}`);
      return { json: { drafted }, text: `${changed(`Queued ${count(drafted.length, "task")}.`)}\n${hint}` };
    }
    const { askTimeoutMs } = await import("#features/teamshare/settings.ts");
    const usualWait = process.stdin.isTTY && !flags.once ? askTimeoutMs() : 0;
    const blockedWaitMs = flags.blockedWait ? Number(flags.blockedWait) * 60_000 : usualWait;
    const { worked, stoppedAt } = await build(project, account, projectId, {
      ...flags,
      blockedWaitMs,
      observer,
      onEvent,
    });
    const halt = stoppedAt
      ? [
          `${paint("yellow", "!")} The queue stands at "${stoppedAt.task.title}".`,
          next(`Once that can go on: team teamshare build --project ${projectId}`),
        ]
      : [];
    return {
      ok: !stoppedAt,
      json: { drafted, worked: worked.map(workedJson), stoppedAt: stoppedAt ?? null },
      text: [...worked.map(workedText), ...halt].join("\n") || unchanged("The build queue is empty."),
    };
  });
}

function repliedAnswer(answered: number): Answer {
  return {
    json: { answered },
    text: answered > 0 ? changed(`Answered ${count(answered, "mention")}.`) : unchanged("No new mention."),
  };
}

async function chat(account: Account, flags: ReplyFlags & { project: string }): Promise<Answer> {
  const project = await (await import("#features/teamshare/links.ts")).repositoryOf(flags.project, observer, flags.cwd);
  const { answerChat } = await import("#features/teamshare/mentions/threads.ts");
  return repliedAnswer(await inTurn(account, "replies", () => answerChat(project, account, flags.project, flags)));
}

async function doc(account: Account, flags: ReplyFlags & { document: string }): Promise<Answer> {
  const { answerOnDocument, findDocument } = await import("#features/teamshare/mentions/threads.ts");
  const { project, document } = await findDocument(account, flags.document, observer, flags.cwd);
  return repliedAnswer(await inTurn(account, "replies", () => answerOnDocument(project, account, document, flags)));
}

export function registerWork(teamshare: Command): void {
  const modelled = (name: string, description: string): Command =>
    withModelOptions(withAccountOptions(teamshare.command(name).description(description)));
  const working = (name: string, description: string): Command =>
    modelled(name, description)
      .option("--self", "use the built-in agent")
      .option("--harness <name>", "use this harness in place of the seat's; none only prints the brief")
      .option("--no-report", "post no closing comment");
  const replying = (name: string, description: string): Command =>
    modelled(name, description).option("--mention <token>", "what follows @ in a mention, if not the agent's name");

  withAccountOptions(teamshare.command("pull").alias("sync"))
    .description("bring the agent's open tasks into the ledger, and send what waits")
    .option("--project <id>", "only this TeamShare project", remoteId)
    .action(asAgent(pull));
  working("run", "take the named or the next task to its end")
    .option("--task <id>", "the TeamShare task", remoteId)
    .action(asAgent(run));
  working("continue", "go on with a task that was interrupted or is stuck")
    .requiredOption("--task <id>", "the TeamShare task", remoteId)
    .action(asAgent((account, flags: WorkFlags) => run(account, { ...flags, resume: true })));
  working("build", "work a project's ready-for-dev queue in order")
    .requiredOption("--project <id>", "the TeamShare project", remoteId)
    .option("--once", "work one task")
    .option("--dry-run", "show the queue or the plan, and change nothing")
    .option("--on-fail <what>", "ask waits for a person, stop does not", choiceOf(["ask", "stop"]), "ask")
    .option("--blocked-wait <minutes>", "how long to wait for a person", decimal)
    .option("--draft <goal>", "first plan tasks for this goal")
    .option("--go", "build the plan without asking")
    .action(asAgent(build));
  replying("chat", "answer new mentions in a project's chat")
    .requiredOption("--project <id>", "the TeamShare project", remoteId)
    .action(asAgent(chat));
  replying("doc", "answer new mentions on a document")
    .requiredOption("--document <id>", "the document", remoteId)
    .action(asAgent(doc));
}
