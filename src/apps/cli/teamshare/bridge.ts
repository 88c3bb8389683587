import { Argument, type Command } from "commander";
import { timestamp } from "#system/text.ts";
import { type Answer, changed, next, unchanged, writeLine } from "../output.ts";
import { decimal, managing, type PortFlag, remoteId, withPortOption } from "./options.ts";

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

export function registerBridge(teamshare: Command): void {
  const withPort = (name: string, description: string): Command =>
    withPortOption(teamshare.command(name).description(description));
  withPort("start", "start the bridge, which works tasks as they are assigned").action(managing(start));
  teamshare.command("stop").description("stop the bridge; workers go on").action(managing(stop));
  withPort("restart", "stop the bridge and start it again").action(
    managing((flags: PortFlag) => stop().then(() => start(flags))),
  );
  withPort("status", "show the bridge, the agents, the links and the settings").action(
    managing(async (flags: PortFlag) => (await import("./status.ts")).statusAnswer(flags.port)),
  );
  withPort("daemon", "run the bridge in the foreground").action(managing(daemon));
  withPort("config", "change the bridge's settings")
    .option("--quiet-hours <range>", "start nothing then, such as 22:00-07:00, or off")
    .option("--wake-priorities <list>", "start only tasks of these priorities, or off")
    .option("--harness <name>", "the harness for pulled tasks; auto is the seat's own, none only pulls")
    .option("--poll <seconds>", "the time between polls", decimal)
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
}
