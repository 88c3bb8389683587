import { once } from "node:events";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { TeamShareServer } from "../../test/teamshare/support/server.ts";
import type { Bench } from "../frame.ts";
import { LARGE, projectOf, SMALL } from "./everything.ts";

// Each `teamshare` command once, on the same two projects, against a server on loopback.

/** How many open tasks the agent has there, and how many old messages the chat. */
const REMOTE = { small: 10, large: 1000 };

/** Capitals stand for ids. What follows a # only tells two rows apart. */
const COMMANDS = `connect --agent AGENT --key KEY | add-agent --agent AGENT --key KEY | link --project PROJECT --auto-land | link --list
  doctor | key set --key dummy --provider ollama | key show | key clear | pull # all new | pull # nothing new
  run --harness none | run | continue --task DONE | build --project PROJECT --dry-run | build --project PROJECT --once
  subtask add Step --task LEDGER | subtask done 1 --task LEDGER | subtask list --task LEDGER | pull # two updates to send
  chat --project PROJECT # one mention | chat --project PROJECT # none | doc --document DOCUMENT | pull # half are closed
  config --harness none | status | clear-lock | autostart on | autostart off | register | serve LINK | register --off
  start | restart | stop | daemon # until it is up | probe --port 0 # until it is up
  unlink --project PROJECT | disconnect --agent AGENT`;

interface Cost {
  ms: number;
  requests: number;
}

function fill(server: TeamShareServer, amount: number): Record<string, string> {
  const document = server.document("spec.txt", "What the shop does.\n".repeat(500));
  server.comment({ documentId: document.id }, "@Build Bot Is this current?");
  for (let n = 1; n <= amount; n++) {
    const task = server.task(`Task ${n}`, { description: "What to build, and why.\n".repeat(20), readyForDev: true });
    server.subtask(task, "First step");
    server.comment({ taskId: task.id }, "A remark.");
    server.message(n < amount ? "Chatter." : "@Build Bot Hello.");
  }
  return {
    ...{ AGENT: server.agent.id, KEY: server.key, PROJECT: server.project.id, DOCUMENT: document.id },
    DONE: server.tasks[0]?.id,
    LINK: `teamshare://agent/run?task=${server.tasks[2]?.id}`,
  };
}

/** Gives the time at which the command was done, or, for one that goes on serving, at which it first spoke. */
async function endOf(box: Sandbox, args: string[]): Promise<number> {
  const [, name] = args;
  if (name === "daemon" || name === "probe") {
    const { child, done } = box.start(args);
    await Promise.race([once(child.stdout, "data"), done.then(({ output }) => Promise.reject(new Error(output)))]);
    const up = performance.now();
    child.kill();
    await done;
    return up;
  }
  // With nobody to ask, `serve` checks the link and then refuses.
  await (name === "serve" ? box.team(...args) : box.ok(...args));
  return performance.now();
}

async function timeAll(bench: Bench, size: typeof LARGE, amount: number): Promise<Map<string, Cost>> {
  const box = await projectOf(bench, size);
  const standIns = ["systemctl", "launchctl", "xdg-mime"].map((name) => [name, "#!/bin/sh\n"]);
  box.write(Object.fromEntries(standIns), box.bin);
  // Warms the caches, the seat's worktree and the review checkout.
  await box.ok("task", "W", "--title", "Warm up", "--agent", "dev");
  for (const step of ["dispatch", "wait", "merge"]) await box.ok(step, "W");
  const server = await new TeamShareServer().listen();
  const costs = new Map<string, Cost>();
  try {
    Object.assign(box.env, server.env, { TS_CHAT_ECHO: "1" });
    const ids: Record<string, string> = { ...fill(server, amount), LEDGER: `T${size.tasks + 3}` };
    for (const line of COMMANDS.split(/\s*[|\n]\s*/)) {
      const [command = "", remark] = line.split(" # ");
      if (process.platform === "darwin" && command.startsWith("register")) continue;
      if (remark === "half are closed") for (const task of server.tasks.slice(amount / 2)) task.status = "closed";
      const args = ["teamshare", ...command.split(" ").map((word) => ids[word] ?? word)];
      const [started, calls] = [performance.now(), server.calls.length];
      const cost = { ms: (await endOf(box, args)) - started, requests: server.calls.length - calls };
      costs.set(`\`team teamshare ${command}\`${remark ? `, ${remark}` : ""}`, cost);
    }
  } finally {
    await server.close();
  }
  return costs;
}

export default async function everythingTeamShare(bench: Bench): Promise<void> {
  const small = await timeAll(bench, SMALL, REMOTE.small);
  const large = await timeAll(bench, LARGE, REMOTE.large);
  for (const [call, few] of small) {
    const many = large.get(call) as Cost;
    const requests = many.requests > 0 ? ` (${few.requests} and ${many.requests} requests)` : "";
    bench.add({ measure: call + requests, result: `${few.ms.toFixed(0)} ms small, ${many.ms.toFixed(0)} ms large` });
  }
}
