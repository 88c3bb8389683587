import type { Sandbox } from "../../test/support/sandbox.ts";
import { counted, gateRuns, landedOn, submit } from "../../test/support/submit.ts";
import { type Bench, team } from "../frame.ts";
import { halfFreshWorktree, sourceFiles } from "../projects.ts";

const LANDED = 1000;
const BATCH = 100;

async function timed(box: Sandbox, ...args: string[]): Promise<number> {
  const started = performance.now();
  await box.ok(...args);
  return performance.now() - started;
}

async function reviewAndMerge(bench: Bench, files: number): Promise<void> {
  const box = bench.project({ gates: ["true"] }, sourceFiles(files));
  const size = `${files.toLocaleString("en")} files`;
  const target = files > 1000 ? { ms: halfFreshWorktree(box) } : {};
  const runs = Math.min(bench.settings.runs, 5);
  const review = async (run: number): Promise<number> => {
    await submit(box, `T${run}`, { [`src/${run}/${run}.js`]: "export default null;\n" });
    return timed(box, "review", `T${run}`);
  };
  await bench.interval(`\`review\` with an empty gate, ${size}`, target, review, runs);
  await bench.interval(`\`merge\` with an empty gate, ${size}`, {}, (run) => timed(box, "merge", `T${run}`), runs);
}

async function gateRunsOfTwelve(bench: Bench, bad: number | undefined, most: number): Promise<void> {
  const box = bench.project({ gates: [counted("test ! -e bad")] });
  for (let task = 1; task <= 12; task++) await submit(box, `T${task}`, { [task === bad ? "bad" : `file-${task}`]: "" });
  await box.team("merge", "--all");
  const [runs, landed] = [gateRuns(box), landedOn(box).length];
  const measure = `gate runs in one \`merge\` of 12 tasks, ${bad ? `number ${bad} bad` : "all good"}`;
  bench.add({ measure, result: String(runs), target: `≤ ${most}`, met: runs <= most && landed === (bad ? 11 : 12) });
}

async function loudGate(bench: Bench): Promise<void> {
  const box = bench.project({ gates: ["head -c 500000000 /dev/zero | tr '\\0' x"] });
  await submit(box, "T1", { file: "" });
  await bench.command(
    "`review` with a gate that prints 500 MB",
    {},
    team(box, () => ["review", "T1", "--fresh"]),
    undefined,
    1,
  );
}

/** Branches and pins are written by git itself, since a thousand reports would take longer than all the rest. */
async function auditOfMany(bench: Bench): Promise<void> {
  const box = bench.project({ gates: ["true"] });
  for (let first = 0; first < LANDED; first += BATCH) {
    const ids = Array.from({ length: BATCH }, (_, at) => `t${first + at}`);
    const commit = (id: string): string =>
      `commit refs/team/pinned/${id}\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom refs/heads/main^0\nM 644 inline src/${id}\ndata 0\n\n`;
    await box.spawn("git", ["fast-import", "--quiet"], { input: ids.map(commit).join("") }).done;
    box.write(
      Object.fromEntries(
        ids.map((id) => [`docs/team/tasks/${id}.md`, `---\nid: ${id}\ntitle: Do ${id}\nstatus: review\n---\n`]),
      ),
    );
    await box.ok("merge", "--all");
  }
  await bench.command(
    "`audit`, 1,000 landed tasks",
    { ms: 5000 },
    team(box, () => ["audit"]),
    undefined,
    3,
  );
}

export default async function review(bench: Bench): Promise<void> {
  for (const files of [100, 20_000]) await reviewAndMerge(bench, files);
  await gateRunsOfTwelve(bench, undefined, 1);
  for (const bad of [1, 7, 12]) await gateRunsOfTwelve(bench, bad, 9);
  await loudGate(bench);
  await auditOfMany(bench);
}
