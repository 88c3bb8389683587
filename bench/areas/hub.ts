import { setTimeout } from "node:timers/promises";
import { listFolder } from "../../src/system/files.ts";
import { readProc } from "../../src/system/processes.ts";
import { type Agent, isWaiting, overHttp, serve } from "../../test/support/hub.ts";
import { type Bench, median } from "../frame.ts";

const AGENTS = 100;
const MESSAGES = 10_000;
const MEDIAN_MS = 20;

/** The collector makes memory a sawtooth, so each half is judged by its median. The first messages are a warm-up. */
const WARM_UP = 2000;
const SAMPLE_EVERY = 200;
const MOST_GROWTH = 1.15;

function usageOf(pid: number): { mib: number; handles: number } {
  const kib = Number(/VmRSS:\s+(\d+)/.exec(readProc(pid, "status"))?.[1]);
  return { mib: kib / 1024, handles: listFolder(`/proc/${pid}/fd`).length };
}

function flatness(bench: Bench, measure: string, samples: number[], unit: string): void {
  const half = samples.length >> 1;
  const [early, late] = [median(samples.slice(0, half)), median(samples.slice(half))];
  const result = `${early.toFixed(0)}${unit}, then ${late.toFixed(0)}${unit}`;
  bench.add({ measure, result, target: "flat", met: late <= early * MOST_GROWTH });
}

export default async function hub(bench: Bench): Promise<void> {
  const box = bench.project();
  const { url, token, pid } = await serve(box);
  const owner = await overHttp(url, token);
  const names = Array.from({ length: AGENTS }, (_, at) => `agent-${at}`);
  const agents: Agent[] = [];
  for (const name of names) {
    const { joinUrl } = await owner.call("hub_add_agent", { name });
    const invitation = await (await fetch(joinUrl)).text();
    agents.push(await overHttp(url, /Bearer (\w+)/.exec(invitation)?.[1] ?? ""));
  }

  const received = new Array<number>(MESSAGES).fill(0);
  let arrived = (_number: number): void => {};
  const listeners = agents.map(async (agent) => {
    while (true) {
      for (const text of await agent.texts("hub_wait")) {
        if (text === "stop") return;
        received[Number(text)] = (received[Number(text)] ?? 0) + 1;
        arrived(Number(text));
      }
    }
  });
  while (!names.every((name) => isWaiting(box, name))) await setTimeout(50);

  const times: number[] = [];
  const samples: ReturnType<typeof usageOf>[] = [];
  for (let number = 0; number < MESSAGES; number++) {
    const started = performance.now();
    const arrival = new Promise<void>((resolve) => {
      const giveUp = globalThis.setTimeout(resolve, 60_000);
      arrived = (which) => {
        if (which !== number) return;
        times.push(performance.now() - started);
        resolve(clearTimeout(giveUp));
      };
    });
    const to = names[(number * 37 + 1) % AGENTS];
    await Promise.all([agents[number % AGENTS]?.call("hub_send", { to, text: String(number) }), arrival]);
    if (number >= WARM_UP && number % SAMPLE_EVERY === 0) samples.push(usageOf(pid));
  }
  await owner.call("hub_send", { to: "all", text: "stop" });
  await Promise.all(listeners);
  await Promise.all([owner, ...agents].map((agent) => agent.close()));

  const [lost, doubled] = [received.filter((count) => count === 0), received.filter((count) => count > 1)];
  const slowest = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.99)] ?? Number.NaN;
  bench.add({
    measure: `${AGENTS} waiting agents exchange ${MESSAGES.toLocaleString("en")} messages, one at a time`,
    result: `${lost.length} lost, ${doubled.length} doubled`,
    target: "none",
    met: lost.length + doubled.length === 0,
  });
  bench.add({
    measure: "`hub_send` until `hub_wait` returns",
    result: `${median(times).toFixed(1)} ms (99th percentile ${slowest.toFixed(0)} ms)`,
    target: `< ${MEDIAN_MS} ms`,
    met: median(times) < MEDIAN_MS,
  });
  if (process.platform !== "linux") return;
  flatness(
    bench,
    "the server's memory, in each half of the run",
    samples.map(({ mib }) => mib),
    " MiB",
  );
  flatness(
    bench,
    "its file handles, likewise",
    samples.map(({ handles }) => handles),
    "",
  );
}
