import { TeamShareServer } from "../../test/teamshare/support/server.ts";
import type { Bench } from "../frame.ts";

const TASKS = 1000;

export default async function teamshare(bench: Bench): Promise<void> {
  const server = await new TeamShareServer().listen();
  server.document("spec.txt", "What the shop does.\n".repeat(500));
  for (let n = 1; n <= TASKS; n++) {
    const task = server.task(`Task ${n}`, { description: "What to build, and why.\n".repeat(20) });
    server.subtask(task, "First step");
    server.comment({ taskId: task.id }, "A remark.");
  }
  const runs = Math.min(bench.settings.runs, 3);
  let box = bench.sandbox();
  const pull = async (): Promise<number> => {
    const started = performance.now();
    await box.ok("teamshare", "pull");
    return performance.now() - started;
  };
  const firstPull = async (): Promise<number> => {
    box = bench.project();
    Object.assign(box.env, server.env);
    await box.ok("teamshare", "connect", "--agent", server.agent.id, "--key", server.key);
    await box.ok("teamshare", "link", "--project", server.project.id);
    return pull();
  };
  try {
    await bench.interval("`teamshare pull`, 1,000 new tasks on loopback", { ms: 10_000 }, firstPull, runs);
    await bench.interval("the same again, with nothing new", {}, pull, runs);
    bench.add({
      measure: "requests at once",
      result: `${server.mostAtOnce}`,
      target: "≤ 8",
      met: server.mostAtOnce <= 8,
    });
  } finally {
    await server.close();
  }
}
