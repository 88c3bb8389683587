import { expect, test } from "vitest";
import { COMMIT, crew, promptOf, script, work } from "../support/worker.ts";

test("a task goes from dispatch through rework to a second report", async () => {
  const box = crew();
  script(box, "T1", `${COMMIT}; team report --summary "All good"`, COMMIT);
  const { task, seat, base } = await work(box, "T1");
  expect(task).toMatchObject({ status: "wip", agent: "dev", branch: "task/T1-do-t1" });
  expect([seat.worktree, base]).toEqual([box.state("worktrees/dev"), box.git("rev-parse", "main")]);
  expect((await box.json("show", "T1")).report).toMatchObject({ seat: "dev", summary: "All good" });

  await box.ok("rework", "T1", "Mind the $(edge) case");
  expect(await promptOf(box, "T1", 2)).toContain("> Mind the $(edge) case");
  await box.ok("wait", "T1");
  expect(box.git("show", "refs/team/pinned/t1:T1.txt")).toBe("T1\nT1");

  await box.ok("down");
  expect(box.processes()).toEqual([]);
});
