import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sendSignal } from "../../src/system/process-tree.ts";
import { readProc } from "../../src/system/processes.ts";
import { brief, project, type Sandbox } from "../support/sandbox.ts";
import { landedOn } from "../support/submit.ts";

// `npm run soak` sets the full size. SOAK_SEED picks other tasks and other kills.
const FULL = process.env.SOAK === "full";
const SIZE = FULL ? { tasks: 200, seats: 8, pauseMs: 1000 } : { tasks: 8, seats: 3, pauseMs: 350 };
const SEED = Number(process.env.SOAK_SEED ?? 1);
const STUCK_MS = 280_000;

/** It can be killed at any line and started again. Every fifth task is wrong at first, and every seventh conflicts. */
const WORKER = `n=\${TEAM_TASK#T}
for dep in $(sed -n 's/^Needs: //p' "$TEAM_PROMPT_FILE"); do [ -e "done/$dep" ] || echo "$TEAM_TASK before $dep" >> ~/faults; done
git merge --abort 2>/dev/null || true
sleep 0.$((n % 4 + 1))
git add -A; git commit -qm "Keep what is there" || true
git merge -q --no-edit main || sed -i.old '/^[<=>]\\{7\\}/d' shared.txt; rm -f shared.txt.old
mkdir -p done; echo right > "done/$TEAM_TASK"
if [ $((n % 5)) = 0 ] && ! grep -q "Why it came back" "$TEAM_PROMPT_FILE"; then echo wrong > "done/$TEAM_TASK"; fi
if [ $((n % 7)) = 0 ] && ! grep -qx "$TEAM_TASK" shared.txt; then echo "$TEAM_TASK" >> shared.txt; fi
git add -A; git commit -q --allow-empty -m "Work on $TEAM_TASK"
if [ $((n % 2)) = 0 ]; then team report --summary "All tests pass."; fi`;

/** It lands what it is told has passed, and leaves. The pulse starts it again when there is more. */
const PM = `team inbox --ack > /dev/null
passed=$(team digest | sed -n 's/.*Passed: .* → team merge //p')
[ -z "$passed" ] || team merge $passed || true`;

const VICTIMS = ["worker", "worker", "worker", "window", "pulse", "pulse", "tmux", "job", "pm", "run"] as const;

function soakProject() {
  const ids = Array.from({ length: SIZE.tasks }, (_, at) => `T${at + 1}`);
  const picks = fc.sample(fc.array(fc.nat(30), { maxLength: 2 }), { seed: SEED, numRuns: SIZE.tasks, unbiased: true });
  const briefs = ids.map((id, at) => {
    const deps = [...new Set(picks[at].flatMap((back) => ids[at - 1 - (back % SIZE.tasks)] ?? []))];
    const head = brief({ id, title: `Do ${id}`, deps }, `grep -qx right done/${id}`);
    return [`docs/team/tasks/${id}.md`, `${head}\n## Context\n\nNeeds: ${deps.join(" ")}\n`];
  });
  const seat = () => ({ harness: "command", command: ["bash", "-ec", WORKER] });
  const config = {
    gates: ["! grep -rsx wrong . --exclude-dir=.git"],
    agents: Object.fromEntries(Array.from({ length: SIZE.seats }, (_, at) => [`dev${at + 1}`, seat()])),
    pm: { harness: "command", command: ["bash", "-ec", PM] },
    limits: { workers: SIZE.seats, gates: 2, restarts: 10_000, memory: 1 },
  };
  return { ids, box: project(config, { ...Object.fromEntries(briefs), "shared.txt": "" }) };
}

/** The sandbox's own processes of one kind. */
function candidates(box: Sandbox, victim: (typeof VICTIMS)[number]) {
  const patterns = {
    worker: /^bash\0-ec\0n=/,
    window: /\0run-seat\0/,
    pulse: /\0pulse-loop\0/,
    tmux: /^tmux\0.*\0new-session\0/s,
    job: /\0pulse-job\0/,
    pm: /\0merge\0(T|--all)|^bash\0-ec\0team inbox/,
    run: /team\.mjs\0run\0/,
  };
  return box.processes().filter(({ pid }) => patterns[victim].test(readProc(pid, "cmdline")));
}

test("every task lands exactly once, whatever is killed", { timeout: FULL ? 3_600_000 : 300_000 }, async () => {
  const { box, ids } = soakProject();
  const blows = fc.sample(fc.tuple(fc.nat(VICTIMS.length - 1), fc.nat(), fc.nat(SIZE.pauseMs)), {
    ...{ seed: SEED, numRuns: SIZE.tasks * 3, unbiased: true },
  });
  const kills: Record<string, number> = {};
  const started = Date.now();
  await box.ok("up");
  const queueing = (async () => {
    // A task that a run has started meanwhile is refused, and that is fine.
    for (const id of ids) await box.team("dispatch", id, "--queue");
  })();

  for (let progress = { done: 0, at: Date.now(), blowsLeft: 0 }; progress.done < ids.length; ) {
    // Blows keep step with the work, so that a slow machine gets as many as a fast one and still gets there.
    const [kind, pick = 0, pause = 300] = (blows.length > progress.blowsLeft && blows.pop()) || [];
    await setTimeout(pause);
    const victim = VICTIMS[kind ?? -1];
    const targets = victim ? candidates(box, victim) : [];
    if (targets.length > 0) {
      sendSignal(targets[pick % targets.length].pid, "SIGKILL");
      kills[victim] = (kills[victim] ?? 0) + 1;
    } else if (victim === "run") box.start(["run"]);
    const status = await box.json("status");
    if (!status.pulse.running) await box.team("pulse", "up");
    const { todo, wip, review, done } = status.counts;
    const blowsLeft = 3 * todo + 2 * wip + review;
    progress = { done, blowsLeft, at: blowsLeft === progress.blowsLeft ? progress.at : Date.now() };
    if (Date.now() - progress.at > STUCK_MS || status.counts.blocked > 0) {
      expect.fail(`${(await box.team("status")).output}\n${(await box.team("pulse", "status")).output}`);
    }
  }
  await queueing;
  await expect.poll(() => box.git("branch", "--list", "task/*")).toBe("");
  await box.ok("down");

  expect(landedOn(box).toSorted()).toEqual(ids.toSorted());
  expect(box.git("grep", "-l", "^right$", "main", "--", "done").split("\n")).toHaveLength(ids.length);
  expect(box.read("shared.txt").split("\n").filter(Boolean).toSorted()).toEqual(
    ids.filter((_, at) => (at + 1) % 7 === 0).toSorted(),
  );
  expect(box.exists(`${box.home}/faults`) && box.read(`${box.home}/faults`)).toBe(false);
  expect(box.git("status", "--porcelain", "--", ":!docs/team")).toBe("");
  await box.ok("audit");
  await expect.poll(() => box.processes().map(({ pid }) => readProc(pid, "cmdline"))).toEqual([]);
  if (FULL) console.log(`${ids.length} tasks landed in ${Math.round((Date.now() - started) / 1000)} s. Kills:`, kills);
});
