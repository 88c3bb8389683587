import { Argument, type Command } from "commander";
import { refuse } from "#system/problems.ts";
import { oneLine, timestamp } from "#system/text.ts";
import { wantsJson } from "../action.ts";
import { portNumber } from "../arguments.ts";
import { type Answer, changed, next, printAnswer, unchanged, writeLine } from "../output.ts";
import { confirmed, managing, remoteId } from "./options.ts";
import { run } from "./work.ts";

interface PortFlag {
  port?: number;
}

const control = (): Promise<typeof import("#features/teamshare/bridge/control.ts")> =>
  import("#features/teamshare/bridge/control.ts");

async function start(flags: PortFlag): Promise<Answer> {
  const { startBridge, bridgeLog } = await control();
  const { bridge, started } = await startBridge(flags.port);
  const { pid } = bridge.process;
  return {
    json: { bridge: { running: true, pid, port: bridge.port ?? null, log: bridgeLog() }, started },
    text: started
      ? changed(`The bridge runs as process ${pid}. Its log: ${bridgeLog()}`)
      : unchanged(`The bridge runs already, as process ${pid}.`),
  };
}

async function stop(): Promise<Answer> {
  const stopped = await (await control()).stopBridge();
  return {
    json: { stopped },
    text: stopped ? changed("Stopped the bridge.") : unchanged("The bridge is not running."),
  };
}

async function daemon(flags: PortFlag): Promise<undefined> {
  const { runBridge } = await import("#features/teamshare/bridge/daemon.ts");
  await runBridge(flags.port, (text) => writeLine(process.stdout, `${timestamp()} ${text}`));
  // A poll may still be waiting for an answer, and all that it does is safe to cut short.
  process.exit();
}

async function clearLock(flags: { agent?: string }): Promise<Answer> {
  const agentId = flags.agent ?? (await import("#features/teamshare/account.ts")).onlyAgent();
  const { state, pid } = (await import("#features/teamshare/work/agent-lock.ts")).clearLock(agentId);
  const running = pid ? ` Process ${pid}, which held it, still runs.` : "";
  return {
    json: { cleared: state !== "idle" },
    text:
      state === "idle" ? unchanged(`${agentId} is not locked.`) : changed(`Removed the lock of ${agentId}.${running}`),
  };
}

async function autostart(state: "on" | "off"): Promise<Answer> {
  const { autostartOn, autostartOff, autostartFile } = await import("#features/teamshare/bridge/autostart.ts");
  if (state === "off") {
    return {
      json: { autostart: false },
      text: (await autostartOff()) ? changed("The bridge no longer starts at login.") : unchanged("Autostart is off."),
    };
  }
  await autostartOn();
  const hint = process.env.LLM_API_KEY
    ? `\n${next("The service does not get LLM_API_KEY. Store it: team teamshare key set --key -")}`
    : "";
  return {
    json: { autostart: true, file: autostartFile() },
    text: changed(`The bridge starts now and at each login, by ${autostartFile()}.`) + hint,
  };
}

async function register({ off }: { off?: boolean }): Promise<Answer> {
  const { registerHandler, unregisterHandler, handlerFile } = await import("#features/teamshare/bridge/handler.ts");
  await (off ? unregisterHandler() : registerHandler());
  if (off) return { json: { registered: false }, text: changed("Links are no longer handled, and the probe is off.") };
  const text = `${changed(`teamshare:// links open through ${handlerFile()}.`)}\n${next("The Run button needs the bridge: team teamshare start")}`;
  return { json: { registered: true, file: handlerFile() }, text };
}

async function serve(link: string): Promise<Answer> {
  const { agentId, agentName, taskId, title, path } = await (
    await import("#features/teamshare/bridge/deep-link.ts")
  ).checkLink(link);
  const what = `${oneLine(agentName)} work on "${oneLine(title)}" in ${path}`;
  if (!(await confirmed(`Let ${what}?`))) {
    refuse(
      "not-confirmed",
      `A link asks to let ${what}, and nobody has agreed.`,
      `To do so: team teamshare run --agent ${agentId} --task ${taskId}`,
    );
  }
  const { withAccount } = await import("#features/teamshare/account.ts");
  return withAccount({ agent: agentId }, (account) => run(account, { task: taskId }));
}

async function probe(flags: PortFlag, command: Command): Promise<undefined> {
  const { readSettings } = await import("#features/teamshare/settings.ts");
  const { port } = await (await import("#features/teamshare/bridge/probe.ts")).startProbe(
    flags.port ?? readSettings().port ?? undefined,
  );
  const url = `http://127.0.0.1:${port}/ping`;
  printAnswer({ json: { url }, text: url }, wantsJson(command));
}

export function registerBridge(teamshare: Command): void {
  const withPort = (name: string, description: string): Command =>
    teamshare.command(name).description(description).option("--port <port>", "the probe's port", portNumber);
  withPort("start", "start the bridge, which works tasks as they are assigned").action(managing(start));
  teamshare.command("stop").description("stop the bridge; workers go on").action(managing(stop));
  withPort("restart", "stop the bridge and start it again").action(
    managing((flags: PortFlag) => stop().then(() => start(flags))),
  );
  withPort("status", "show the bridge, the agents, the links and the settings").action(
    managing(async (flags: PortFlag) => (await import("./status.ts")).statusAnswer(flags.port)),
  );
  withPort("daemon", "run the bridge in the foreground").action(managing(daemon));
  teamshare
    .command("config")
    .description("change the bridge's settings")
    .option("--quiet-hours <range>", "start nothing then, such as 22:00-07:00, or off")
    .option("--wake-priorities <list>", "start only tasks of these priorities, or off")
    .option("--harness <name>", "the harness for pulled tasks; auto is the seat's own, none only pulls")
    .option("--poll <seconds>", "the time between polls")
    .option("--port <port>", "the probe's port", portNumber)
    .action(managing(async (flags: object) => (await import("./status.ts")).configure(flags)));
  teamshare
    .command("clear-lock")
    .description("free an agent that counts as busy")
    .option("--agent <id>", "the agent", remoteId)
    .action(managing(clearLock));
  teamshare
    .command("autostart")
    .description("start the bridge at login, or not")
    .addArgument(new Argument("<state>").choices(["on", "off"]))
    .action(managing(autostart));
  teamshare
    .command("register")
    .description("handle teamshare:// links, and serve the probe")
    .option("--off", "undo that")
    .action(managing(register));
  teamshare
    .command("serve <link>")
    .description("check a teamshare:// link, and ask before running its task")
    .action(managing(serve));
  withPort("probe", "serve only the probe, to try it").action(managing(probe));
}
