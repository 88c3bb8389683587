import { readdirSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { readProc } from "../../src/system/processes.ts";
import { brief, type Files, type Sandbox } from "../../test/support/sandbox.ts";
import { type Bench, team } from "../frame.ts";
import { teamLedger } from "../ledgers.ts";

const SEATS = 8;
const IDLE_SECONDS = 120;

function seatsRunning(command: string): object {
  return Object.fromEntries(Array.from({ length: SEATS }, (_, at) => [`dev${at}`, { harness: "command", command }]));
}

async function untilLogged(box: Sandbox, text: string): Promise<void> {
  while (!box.read(box.state("logs/pulse.log")).includes(text)) await setTimeout(50);
}

/** What a process has used, in all its threads. Any child that it has reaped shows in the page faults. */
function used(pid: number): { ms: number; childFaults: number } {
  const threads = readdirSync(`/proc/${pid}/task`).map((id) => readProc(pid, `task/${id}/schedstat`));
  const ms = threads.reduce((sum, line) => sum + Number.parseInt(line, 10) / 1e6, 0);
  return { ms, childFaults: Number(readProc(pid, "stat").split(") ")[1]?.split(" ")[8]) };
}

async function idleRow(bench: Bench, box: Sandbox, pid: number): Promise<void> {
  // V8 tidies its heap for a while after work, and each window notes its progress once after a minute.
  await setTimeout(70_000);
  const before = used(pid);
  await setTimeout(IDLE_SECONDS * 1000);
  const after = used(pid);
  const share = (after.ms - before.ms) / IDLE_SECONDS / 10;
  const mib = Number(/VmRSS:\s+(\d+)/.exec(readProc(pid, "status"))?.[1]) / 1024;
  const started = after.childFaults > before.childFaults;
  const { seats } = await box.json("status");
  const working = seats.filter(({ state }: { state: string }) => state === "working").length;
  bench.add({
    measure: `idle pulse after its reviews, ${working} seats at work`,
    result: `${share.toFixed(3)}% CPU, ${started ? "starts processes" : "no process started"}`,
    memory: `${mib.toFixed(0)} MiB`,
    target: "< 0.1% CPU, < 70 MiB",
    met: share < 0.1 && mib < 70 && !started,
  });
}

async function runningPulse(bench: Bench): Promise<void> {
  const files: Files = {};
  const ids = (prefix: string, amount: number): string[] => Array.from({ length: amount }, (_, at) => prefix + at);
  for (const id of [...ids("R", bench.settings.runs + 1), ...ids("W", SEATS)]) {
    files[`docs/team/tasks/${id}.md`] = brief({ id, title: `Task ${id}` });
  }
  const config = { gates: ["touch ~/gate"], agents: seatsRunning("exec sleep 3600"), limits: { workers: SEATS } };
  const box = bench.project(config, files);
  const { pulse } = await box.json("pulse", "up");
  await bench.interval("a report until the pulse runs its first gate", { ms: 300 }, async (run) => {
    box.branch(`work-${run}`, { [`R${run}.txt`]: "Done." });
    await setTimeout(300);
    await box.ok("report", `R${run}`, "--branch", `work-${run}`);
    await untilLogged(box, `R${run} is PASS`);
    return statSync(`${box.home}/gate`).mtimeMs - statSync(box.path(`docs/team/reports/R${run}.md`)).mtimeMs;
  });
  for (const id of ids("W", SEATS)) await box.ok("dispatch", id);
  if (process.platform === "linux") await idleRow(bench, box, pulse.pid);
}

export default async function pulse(bench: Bench): Promise<void> {
  for (const size of bench.settings.sizes) {
    const box = teamLedger(bench, size, { agents: seatsRunning("true") });
    for (const name of ["status", "digest"]) {
      const command = team(box, () => [name]);
      await bench.command(`\`${name}\`, ${size.toLocaleString("en")} tasks`, size <= 1000 ? { n: 3 } : {}, command);
    }
  }
  await runningPulse(bench);
}
