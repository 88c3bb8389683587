import { setTimeout } from "node:timers/promises";
import type { SeatStatus } from "#core/crew/seat-status.ts";
import { AGENT_CLIS, loadHarness } from "#core/harness/registry.ts";
import type { Task } from "#core/ledger/task.ts";
import type { TaskDetail } from "#core/overview/task-detail.ts";
import { which } from "#system/exec.ts";
import { listFolder } from "#system/files.ts";
import { refuse, refuseAny, USAGE } from "#system/problems.ts";
import { shellQuote } from "#system/text.ts";
import { problemsIn } from "../doctor/finding.ts";
import { installAdvice } from "../doctor/harnesses.ts";
import { checkPrograms } from "../doctor/programs.ts";
import { demoFile, Stage } from "./stage.ts";

/** How a front end shows the demo as it goes. */
export interface Audience {
  output: NodeJS.WriteStream;
  tell(text: string): void;
  /** A command is about to run in view. */
  command(words: string[]): void;
}

export interface DemoResult {
  /** Every task landed, and the audit agrees. */
  ok: boolean;
  root: string;
  /** Where the logs are, if they were kept. */
  home?: string;
  /** Each with its verdicts, oldest first. */
  tasks: (Task & { verdicts: string[] })[];
}

const MOST_RUNS = 6;
const SEND_BACK = "Keep the existing tests as they were, stay within the scope, and fix the code.";

const SCRIPTED_OPENING = `Three tasks, in a scratch repository. The workers are scripts, so no model or API key is used.
tmux, the worktrees, the gates and the merges are real. Each worker will report "All tests pass":
  T1's does honest work.
  T2's never ran the tests.
  T3's breaks the code, then weakens the test that would have said so.`;

async function seatsFor(harness: string | undefined): Promise<object> {
  const problems = problemsIn(await checkPrograms());
  if (harness === "command") refuse(USAGE, "The command harness is what the demo uses by itself.", "Run: team demo");
  if (harness) await loadHarness(harness);
  const cli = AGENT_CLIS.find(({ name }) => name === harness);
  if (cli && !which(cli.program)) {
    problems.push({ code: "not-installed", message: `${cli.program} is not on PATH.`, fix: installAdvice(cli) });
  }
  refuseAny(problems);
  // With one real agent, a first-run question is asked only once.
  if (harness) return { dev: { harness } };
  const script = (): object => ({ harness: "command", command: ["bash", demoFile("worker.sh")] });
  return { dev: script(), dev2: script(), dev3: script() };
}

async function taskDetails(stage: Stage): Promise<TaskDetail[]> {
  const { tasks } = await stage.ask<{ tasks: Task[] }>("board");
  return Promise.all(tasks.map(({ id }) => stage.ask<TaskDetail>("show", id)));
}

function verdictsOf(review: TaskDetail["review"]): string[] {
  const labels = (review?.attempts ?? []).map((heading) => heading.split(" · ")[0] ?? "").reverse();
  // A task that passed alone passes once more as it lands on a newer base.
  return labels.filter((label, at) => label !== "PASS" || labels[at - 1] !== label);
}

/** A real agent may stop at a dialog, which only the user may answer. Says whether one had. */
async function awaitDialogs(stage: Stage, audience: Audience): Promise<boolean> {
  const waiting = async (): Promise<SeatStatus | undefined> =>
    (await stage.ask<{ seats: SeatStatus[] }>("status")).seats.find(({ state }) => state === "needs-you");
  const seat = await waiting();
  if (!seat) return false;
  audience.tell(`${seat.name} has a question for you. The demo goes on once you have answered it.`);
  while (await waiting()) await setTimeout(1000);
  return true;
}

/** Plays the PM: `team run` does the work, and whatever it holds is sent back. */
async function direct(stage: Stage, audience: Audience): Promise<boolean> {
  const show = (...words: string[]): Promise<boolean> => {
    audience.command(words);
    return stage.show(audience.output, words);
  };
  for (const brief of listFolder(demoFile("briefs"))) await stage.ask("task", "--file", demoFile("briefs", brief));
  let landed = false;
  for (let runs = 1; runs <= MOST_RUNS; runs++) {
    landed = await show("run");
    if (landed) break;
    const held = (await taskDetails(stage)).filter(({ review }) => review?.verdict === "HOLD" && !review.stale);
    for (const { task } of held) {
      audience.tell(`${task.id} is green, but held for someone to judge. The demo plays the PM, and sends it back.`);
      await show("show", task.id);
      await show("rework", task.id, SEND_BACK);
    }
    if (await awaitDialogs(stage, audience)) runs--;
    else if (held.length === 0) break;
  }
  const audited = landed && (await show("audit"));
  await show("board");
  return audited;
}

/** Without a harness, the workers are scripts. However it ends, no process of it is left. */
export async function runDemo(harness: string | undefined, audience: Audience): Promise<DemoResult> {
  const seats = await seatsFor(harness);
  const stage = new Stage(!harness);
  const attach = `cd ${shellQuote(stage.root)} && TEAM_HOME=${shellQuote(stage.home)} team attach dev`;
  audience.tell(
    harness
      ? `Three tasks, in a scratch repository, done by ${harness} with your own account and its default model.\n` +
          `To watch it, or to answer a trust or permission question, use another terminal: ${attach}`
      : SCRIPTED_OPENING,
  );
  process.on("exit", stage.stop);
  await stage.create(seats);
  const ok = await direct(stage, audience);
  const tasks = (await taskDetails(stage)).map(({ task, review }) => ({ ...task, verdicts: verdictsOf(review) }));
  process.off("exit", stage.stop);
  stage.stop();
  if (ok) await stage.dropState();
  return { ok, root: stage.root, home: ok ? undefined : stage.home, tasks };
}
