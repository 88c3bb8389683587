import { expect, test } from "vitest";
import { COMMIT, crew, promptOf, SCRIPTED, script, work } from "../support/worker.ts";

test("a false claim comes back with its output, and a pass frees the seat for the queue", async () => {
  const gates = ["test ! -f T1.txt || test -f fixed || { echo 'expected 2, got 3'; exit 1; }"];
  const box = crew(["T1", "T2"], { agents: { dev: SCRIPTED }, gates });
  script(box, "T1", COMMIT, `touch fixed; ${COMMIT}`);
  await work(box, "T1");
  await box.ok("dispatch", "T2", "--queue");
  expect((await box.json("review", "T1")).review.verdict).toBe("FAIL");
  expect(await box.json("rework", "T1")).toMatchObject({ round: 1, seat: { name: "dev" } });
  expect(await promptOf(box, "T1", 2)).toMatch(/Why it came back.*FAIL gate.*\nexpected 2, got 3/s);
  await box.ok("wait", "T1");

  expect((await box.ok("review", "T1")).stderr).toContain("T2 had its turn");
  await box.ok("merge", "T1");
  expect(box.git("branch", "--list", "--format=%(refname:short)", "task/*")).toBe("task/T2-do-t2");
  expect(box.git("for-each-ref", "refs/team/saved")).toBe("");
});

test("with no rounds, only a conflict with newer work goes back by itself, and a person can always send one", async () => {
  const box = crew(["T1", "T2"], { gates: ["test ! -f T2.txt"], limits: { rework: 0 } });
  script(box, "T1", COMMIT, `git merge -q main || true; echo both > T1.txt; git commit -qam "Merge main"`);
  await Promise.all([work(box, "T1"), work(box, "T2")]);
  box.commit({ "T1.txt": "landed meanwhile\n" });
  expect((await box.json("merge", "--all")).sentBack).toEqual(["T1"]);
  expect(await promptOf(box, "T1", 2)).toContain("Run `git merge main`, resolve `T1.txt`");
  await box.ok("wait", "T1");
  await box.ok("merge", "T1");
  expect([box.read("T1.txt"), box.git("branch", "--list", "task/T1*")]).toEqual(["both\n", ""]);
  expect(await box.json("rework", "T2")).toMatchObject({ code: 0, round: 1 });
});
