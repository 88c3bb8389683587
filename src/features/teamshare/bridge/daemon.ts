import { removeFile, writeJson } from "#system/files.ts";
import { tryLock } from "#system/lock.ts";
import { problemsOf, problemText, refuse } from "#system/problems.ts";
import { thisProcess } from "#system/processes.ts";
import { waitFor } from "#system/watch.ts";
import { knownAgents, loginOf } from "../account.ts";
import { makeUserFolder, readSettings, userPath } from "../settings.ts";
import { AgentWatch } from "./agent-watch.ts";
import { type BridgeRecord, bridgeLock, bridgeProcess, bridgeRecordFile } from "./control.ts";
import { startProbe } from "./probe.ts";

/** Serves every connected agent and every linked project, until it is told to end. */
export async function runBridge(port: number | undefined, log: (text: string) => void): Promise<void> {
  makeUserFolder();
  const release =
    tryLock(bridgeLock()) ??
    refuse(
      "already-running",
      `The bridge runs already, as process ${bridgeProcess()?.pid}.`,
      "Stop it first: team teamshare stop",
    );
  // One key in the environment cannot be that of every agent.
  delete process.env.TEAMSHARE_API_KEY;
  const watches = new Map<string, AgentWatch>();
  const stop = new AbortController();
  let probe: Awaited<ReturnType<typeof startProbe>> | undefined;
  let recorded: BridgeRecord | undefined;
  let told = "";
  let applied: string | undefined;

  /** Brings the sockets and the probe into line with the settings. */
  const arrange = async (): Promise<undefined> => {
    const troubles: unknown[] = [];
    const settings = readSettings();
    // A watch reads the settings when it polls, which could otherwise be a whole old interval away.
    if (JSON.stringify(settings) !== applied) for (const watch of watches.values()) watch.wake();
    applied = JSON.stringify(settings);
    const agents = knownAgents();
    for (const agent of new Set([...agents, ...watches.keys()])) {
      try {
        const [watch, login] = [watches.get(agent), agents.includes(agent) ? loginOf({ agent }) : undefined];
        const facts = ["key", "apiUrl", "socketUrl", "userId", "mention"] as const;
        if (facts.every((fact) => watch?.login[fact] === login?.[fact])) continue;
        watches.delete(agent);
        await watch?.stop();
        if (login) watches.set(agent, new AgentWatch(login, log));
      } catch (error) {
        troubles.push(error);
      }
    }
    if (settings.registered)
      probe ??= await startProbe(port ?? settings.port ?? undefined).catch((error) => void troubles.push(error));
    else probe = void probe?.close();
    const record: BridgeRecord = { process: thisProcess(), port: probe?.port };
    if (JSON.stringify(record) !== JSON.stringify(recorded)) writeJson(bridgeRecordFile(), record);
    recorded = record;
    if (troubles.length > 0) throw troubles[0];
    told = "";
  };
  const complain = (error: unknown): undefined => {
    const text = problemsOf(error)
      .map((problem) => `${problem.file ? `${problem.file}: ` : ""}${problemText(problem)}`)
      .join("\n");
    if (text !== told) log(text);
    told = text;
  };

  try {
    readSettings();
    log(`The bridge runs as process ${process.pid}.`);
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => stop.abort());
    await waitFor(() => arrange().catch(complain), {
      folders: () => [userPath()],
      pollMs: 30_000,
      signal: stop.signal,
    });
    await Promise.all([...watches.values()].map((watch) => watch.stop()));
    log("The bridge has stopped.");
  } finally {
    probe?.close();
    removeFile(bridgeRecordFile());
    release();
  }
}
