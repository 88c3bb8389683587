import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { timeIdAt } from "../../src/system/ids.ts";
import { serveBoard } from "../../test/support/board.ts";
import { addGuest, fakeCloudflared } from "../../test/support/hub.ts";
import { type Files, type Sandbox, TEAM } from "../../test/support/sandbox.ts";
import { timeCommands, timeFirstRuns } from "../everything/commands.ts";
import { timeRoutes } from "../everything/routes.ts";
import { type Answer, Stopwatch } from "../everything/stopwatch.ts";
import { timeTools } from "../everything/tools.ts";
import type { Bench } from "../frame.ts";
import { teamLedger } from "../ledgers.ts";
import { sourceFiles } from "../projects.ts";

// One pass over the commands, MCP tools and HTTP routes, on a small project and a large one, to find what grows.

export const SMALL = { tasks: 100, files: 100, commits: 10, messages: 100 };
export const LARGE = { tasks: 10_000, files: 20_000, commits: 5000, messages: 100_000 };

const WORKER = 'echo "$RANDOM" >> "$TEAM_TASK.txt"; git add "$TEAM_TASK.txt"; git commit -qm Work';

const IDLER = { harness: "command", command: "sleep 600" };

/** Acknowledged mail between the owner and the PM, a message every five minutes. */
function messageFiles(amount: number): Files {
  const files: Files = {};
  for (let at = 0; at < amount; at++) {
    const time = Date.now() - (amount - at) * 300_000;
    const [from, to] = at % 2 ? ["owner", "pm"] : ["pm", "owner"];
    const id = timeIdAt(time, "00old000");
    files[`${to}/done/${id.slice(0, 4)}/${id}.json`] = JSON.stringify({
      id,
      from,
      to,
      text: "Old.",
      time: new Date(time),
    });
  }
  return files;
}

export async function projectOf(bench: Bench, { tasks, files, commits, messages }: typeof LARGE): Promise<Sandbox> {
  const seats = {
    agents: { dev: { harness: "command", command: WORKER }, idler: IDLER },
    pm: IDLER,
    limits: { backlog: tasks },
  };
  const box = teamLedger(bench, tasks, { gates: ["true"], ...seats });
  box.write(sourceFiles(files));
  box.git("add", "-A");
  box.git("commit", "-qm", "Add the source");
  const commit = (at: number): string =>
    `commit refs/heads/main\ncommitter A <a@example.com> ${at} +0000\ndata 0\n${at === 0 ? "from refs/heads/main^0\n" : ""}\n`;
  const input = Array.from({ length: commits }, (_, at) => commit(at)).join("");
  await box.spawn("git", ["fast-import", "--quiet"], { input }).done;
  await addGuest(box, "scout");
  box.write(messageFiles(messages), box.state("mail"));
  return box;
}

/** Answers at once, in place of the speech engines and the push service. */
async function outsideServices(): Promise<string> {
  const server = createServer((request, response) => request.resume().on("end", () => response.end('{"text": "Hi"}')));
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** What the product itself lists: its commands, less those of TeamShare, which have an area of their own, and its views and actions. */
async function offered(board: Awaited<ReturnType<typeof serveBoard>>): Promise<string[]> {
  const manual = readFileSync(join(TEAM, "../../docs/commands.md"), "utf8");
  const commands = [...manual.matchAll(/^#+ `(team(?! teamshare)(?: [a-z-]+)+)/gm)].map(([, name]) => name as string);
  const listed = ({ problems }: Answer): string[] => problems[0].fix.replace(/.*: |\.$/g, "").split(", ");
  return [
    ...commands.filter((name) => !commands.some((other) => other.startsWith(`${name} `))),
    ...listed(await board.json("views/none")).map((name) => `HTTP view ${name}`),
    ...listed(await board.act("none", {})).map((name) => `HTTP action ${name}`),
  ];
}

/** Each call's time in the second of two rounds, when caches and checkouts are warm. */
async function timeAll(bench: Bench, size: typeof LARGE): Promise<Map<string, number>> {
  const box = await projectOf(bench, size);
  const outside = await outsideServices();
  for (const engine of ["tts", "stt"]) await box.ok("config", "set", engine, outside);
  fakeCloudflared(box);
  box.git("init", "-q", "../other");
  await box.ok("init", "--yes", { cwd: "../other" });
  const watch = new Stopwatch(box);
  for (watch.round of [1, 2]) await timeCommands(watch);
  const board = await watch.time("team serve", () => serveBoard(box));
  const names = await offered(board);
  for (watch.round of [1, 2]) {
    names.push(...(await timeTools(watch, board.url)).map((name) => `MCP ${name}`));
    await timeRoutes(watch, board, outside);
  }
  await box.ok("down");
  const times = new Map([...watch.times, ...(await timeFirstRuns(bench, size))]);
  const untimed = names.filter(
    (name) => ![...times.keys()].some((call) => `${call.replace(",", "")} `.startsWith(`${name} `)),
  );
  if (untimed.length > 0) throw new Error(`These are not timed: ${untimed.join(", ")}`);
  return times;
}

export default async function everything(bench: Bench): Promise<void> {
  const small = await timeAll(bench, SMALL);
  const large = await timeAll(bench, LARGE);
  for (const [measure, ms] of small) {
    bench.add({ measure, result: `${ms.toFixed(0)} ms small, ${large.get(measure)?.toFixed(0)} ms large` });
  }
}
