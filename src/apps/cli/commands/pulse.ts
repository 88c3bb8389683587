import { Argument, type Command } from "commander";
import { heldMail } from "#core/mail/mailbox.ts";
import { presenceOf, setStandby } from "#core/overview/engine-state.ts";
import type { Project } from "#core/project/project.ts";
import { standbySince } from "#core/project/standby.ts";
import { lastLogLines, pulseLog, startPulse, stopPulse } from "#features/pulse/pulse.ts";
import { count } from "#system/text.ts";
import { watchShortage } from "#system/watch.ts";
import { reading } from "../action.ts";
import { choiceOf } from "../arguments.ts";
import { type Answer, changed, formatProblem, formatWarning, indented, next, paint, unchanged } from "../output.ts";
import { placedJson, placedText } from "../placed-text.ts";
import { interruption } from "../signals.ts";

function startedText({ started, pid }: { started: boolean; pid: number | null }): string {
  return started
    ? changed(`Started the pulse (process ${pid}).`)
    : unchanged(`The pulse runs already (process ${pid}).`);
}

async function bringUp(project: Project, options: { fresh?: boolean; inChat?: boolean }): Promise<Answer> {
  const result = await (await import("#features/pulse/up.ts")).up(project, options);
  const { pm, pulse, resumed, problems } = result;
  const lines = [
    ...resumed.map((placed) => placedText(placed, "Resumed").split("\n")[0]),
    pm.running && (pm.started ? changed("Started the PM.") : unchanged("The PM runs already.")),
    startedText(pulse),
    ...problems.map((problem) => formatProblem(problem)),
    standbySince(project) && next("Standby is on, so nothing wakes the PM. End it: team standby off"),
    pm.running && next("Talk to the PM: team attach pm"),
  ];
  const json = { ...result, resumed: resumed.map(placedJson) };
  return { ok: problems.length === 0, json, text: lines.filter(Boolean).join("\n") };
}

async function pulseUp(project: Project): Promise<Answer> {
  const pulse = await startPulse(project);
  return { json: { pulse }, text: startedText(pulse) };
}

async function pulseDown(project: Project): Promise<Answer> {
  const wasRunning = await stopPulse(project);
  const text = wasRunning ? changed("Stopped the pulse. Workers go on.") : unchanged("The pulse was not running.");
  return { json: { pulse: presenceOf(project, "pulse"), wasRunning }, text };
}

function standbyText(project: Project): string {
  const held = heldMail(project).length;
  const mail = held > 0 ? ` It gets ${count(held, "message")} when that ends.` : "";
  return `Standby is on: the pulse works on, and does not wake the PM.${mail}`;
}

function pulseStatus(project: Project): Answer {
  const [pulse, run, standby] = [presenceOf(project, "pulse"), presenceOf(project, "run"), standbySince(project)];
  const recent = lastLogLines(project, 10);
  const slow = watchShortage(project.root);
  const lines = [
    pulse.running ? `The pulse runs as process ${pulse.pid}.` : "The pulse is not running.",
    run.running && `A team run, process ${run.pid}, does the work for now.`,
    standby && standbyText(project),
    slow && formatWarning(slow),
    recent.length > 0 && `${paint("dim", pulseLog(project))}\n${indented(recent.join("\n"))}`,
    !pulse.running && next("Start it: team pulse up"),
  ];
  return {
    json: { pulse, run, standby, log: pulseLog(project), recent, problems: slow ? [slow] : [] },
    text: lines.filter(Boolean).join("\n"),
  };
}

function standby(project: Project, wish: "on" | "off" | undefined): Answer {
  const isNew = wish !== undefined && setStandby(project, wish === "on");
  const since = standbySince(project);
  const text = since ? standbyText(project) : "Standby is off.";
  return { json: { standby: since }, text: isNew ? changed(text) : unchanged(text) };
}

export function register(program: Command): void {
  const always = { tolerateBadConfig: true };

  program
    .command("up")
    .description("start the PM and the pulse, and resume workers that were cut off")
    .option("--fresh", "give the PM a new conversation")
    .option("--in-chat", "have the PM greet you in the board's chat")
    .action(reading(bringUp));

  const pulse = program.command("pulse").description("the process that reviews, returns and resumes by itself");
  pulse.command("up").description("start it, without a PM").action(reading(pulseUp));
  pulse.command("down").description("stop it, and leave the agents running").action(reading(pulseDown, always));
  pulse
    .command("status", { isDefault: true })
    .description("say whether it runs, and what it did last")
    .action(reading(pulseStatus, always));

  program
    .command("standby")
    .addArgument(new Argument("[on|off]").argParser(choiceOf(["on", "off"])))
    .description("keep the pulse from waking the PM, or let it again")
    .action(reading(standby));

  program.command("pulse-loop", { hidden: true }).action(
    reading(async (project) => {
      await (await import("#features/pulse/pulse-process.ts")).runPulse(project, interruption().signal);
      process.exit();
    }),
  );
}
