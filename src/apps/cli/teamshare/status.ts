import { existsSync } from "node:fs";
import { knownAgents } from "#features/teamshare/account.ts";
import { autostartFile } from "#features/teamshare/bridge/autostart.ts";
import { bridgeLog, runningBridge } from "#features/teamshare/bridge/control.ts";
import { isQuiet } from "#features/teamshare/bridge/wake.ts";
import { listLinks } from "#features/teamshare/links.ts";
import { changeSettings, readSettings, userPath } from "#features/teamshare/settings.ts";
import { agentState } from "#features/teamshare/work/agent-lock.ts";
import { checkHarness } from "#features/teamshare/work/choice.ts";
import { splitList } from "#system/text.ts";
import { type Answer, columns } from "../output.ts";

interface ConfigFlags {
  quietHours?: string;
  wakePriorities?: string;
  harness?: string;
  poll?: string;
  port?: number;
}

export function statusAnswer(wantedPort?: number): Answer {
  const settings = readSettings();
  const { quietHours = null, wakeRules = null, harness, pollSeconds = 30, registered = false } = settings;
  const running = runningBridge();
  const port = running?.port ?? wantedPort ?? settings.port ?? null;
  const bridge = { running: running !== undefined, pid: running?.process.pid ?? null, port, log: bridgeLog() };
  const agents = knownAgents().map((agentId) => ({
    agentId,
    name: settings.agents[agentId]?.name,
    ...agentState(agentId),
  }));
  const [links, autostart, file] = [listLinks(), existsSync(autostartFile()), userPath("settings.json")];
  const states = { idle: "idle", busy: "busy", stale: "idle, with a stale lock that the next run reclaims" };
  const rows = [
    ["bridge", running ? `runs as process ${bridge.pid}; log: ${bridge.log}` : "stopped"],
    ...agents.map(({ agentId, name, state, pid }) => [
      "agent",
      `${name ? `${name} ` : ""}${agentId}: ${states[state]}${pid ? ` in process ${pid}` : ""}`,
    ]),
    ...links.map(({ projectId, path, autoLand }) => [
      "link",
      `${projectId} → ${path}${autoLand ? " (auto-land)" : ""}`,
    ]),
    ["harness", harness ?? "auto"],
    ["poll", `every ${pollSeconds} s`],
    ["quiet hours", quietHours ? `${quietHours.start}-${quietHours.end}${isQuiet(settings) ? " (now)" : ""}` : "none"],
    ["wakes for", wakeRules?.priorities?.join(", ") || "every priority"],
    ["autostart", autostart ? "on" : "off"],
    [
      "teamshare://",
      registered ? `handled; the probe ${running?.port ? `is on port ${port}` : "is not served now"}` : "not handled",
    ],
    ["settings", file],
  ];
  return {
    json: {
      bridge,
      agents,
      links,
      harness: harness ?? "auto",
      pollSeconds,
      quietHours,
      wakeRules,
      autostart,
      registered,
      file,
    },
    text: columns(rows),
  };
}

export async function configure({ quietHours, wakePriorities, harness, poll, port }: ConfigFlags): Promise<Answer> {
  const [start, end = ""] = quietHours?.split(/[-–]/) ?? [];
  const changes = {
    ...(quietHours && { quietHours: quietHours === "off" ? null : { start, end } }),
    ...(wakePriorities && { wakeRules: wakePriorities === "off" ? null : { priorities: splitList(wakePriorities) } }),
    ...(harness && { harness: checkHarness(harness) }),
    ...(poll && { pollSeconds: Number(poll) }),
    ...(port !== undefined && { port }),
  };
  await changeSettings((settings) => Object.assign(settings, changes));
  return statusAnswer();
}
