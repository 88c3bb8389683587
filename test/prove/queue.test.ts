import { expect, test } from "vitest";
import { project } from "../support/sandbox.ts";
import { counted, gateRuns, landedOn, submit } from "../support/submit.ts";
import { ADDS, HALVES, HEAD, SUITE, sample } from "./sample-project.ts";

const TWELVE = Array.from({ length: 12 }, (_, at) => `T${at + 1}`);

test.each([
  ["none", 1],
  ["T7", 9],
])("twelve tasks, of which %s is bad, cost at most %i runs of the gates", async (bad, most) => {
  const box = project({ gates: [counted("test ! -e bad")] });
  for (const id of TWELVE) await submit(box, id, { [id === bad ? "bad" : id]: "" }, { accept: "true" });
  const moves = box.git("reflog", "main").split("\n").length;

  const { rejected } = await box.json("merge", "--all");

  expect(landedOn(box)).toEqual(TWELVE.filter((id) => id !== bad));
  expect(rejected.map(({ task }) => task)).toEqual(TWELVE.filter((id) => id === bad));
  expect(gateRuns(box)).toBeLessThanOrEqual(most);
  expect(box.git("reflog", "main").split("\n")).toHaveLength(moves + 1);
  expect(box.git("show", "--name-only", "--format=", "main~2")).toBe(
    "T10\ndocs/team/reviews/T10.md\ndocs/team/tasks/T10.md",
  );
  await box.ok("audit");
});

test("of two tasks that fail only together the first lands, and a dependant of the second waits", async () => {
  const box = project({ gates: ["test ! -e a -o ! -e b"] });
  await submit(box, "T1", { c: "" }, { fields: { deps: ["T3"] } });
  await submit(box, "T2", { a: "" });
  await submit(box, "T3", { b: "" });
  const { problems } = await box.json("merge", "T2", "T1", "T3");
  expect(landedOn(box)).toEqual(["T2"]);
  expect(problems.map(({ task, code }) => [task, code])).toEqual([
    ["T3", "gate"],
    ["T1", "unmet-dependency"],
  ]);
});

test("one task's acceptance cannot prepare the ground for another's, and both see the gates' output", async () => {
  const box = project({ gates: ["mkdir -p out; echo built > out/app"] }, { ".gitignore": "out\n" });
  await submit(box, "T1", { a: "" }, { accept: "rm -r out README.md; touch made" });
  await submit(box, "T2", { b: "" }, { accept: "grep built out/app\ntest -e README.md\ntouch made" });
  await submit(box, "T3", { c: "" }, { accept: "test -e made" });
  await box.team("merge", "--all");
  expect(landedOn(box)).toEqual(["T1", "T2"]);
});

test("a repair of a red base lands, and then the tasks that were stuck behind it", async () => {
  const box = project({ gates: ["test -e repaired -a ! -e bad"] });
  for (const [id, file] of [
    ["T1", "a"],
    ["T2", "repaired"],
    ["T3", "bad"],
  ])
    await submit(box, id, { [file]: "" });
  const { rejected } = await box.json("merge", "--all");
  expect(landedOn(box)).toEqual(["T2", "T1"]);
  expect(rejected).toMatchObject([{ task: "T3", reason: "gate" }]);
});

test("a service that is down is nobody's fault, whatever passed before, and no excuse once it is back", async () => {
  const box = project({ gates: ["test ! -e ~/down -a ! -e bad"] });
  for (const id of ["T1", "T2", "T3"]) await submit(box, id, { [id]: "" });
  await box.ok("merge", "T1");
  await box.ok("review", "T2");
  box.write({ [`${box.home}/down`]: "" });
  expect((await box.json("merge", "--all")).rejected.map(({ reason }) => reason)).toEqual(["base-red", "base-red"]);

  box.write({ [`${box.home}/down`]: null });
  await submit(box, "T3", { bad: "" });
  expect((await box.json("review", "T3")).review.reason).toBe("gate");
});

test("a task that changes a test file after another in the batch waits for the next, and a hold stops only itself", async () => {
  const box = sample();
  await submit(box, "T1", { "test/math.test.js": HEAD + ADDS.replace("adds", "first") + ADDS + HALVES });
  await submit(box, "T2", { "test/math.test.js": SUITE + ADDS.replace("adds", "last") });
  await submit(box, "T3", { stray: "" }, { fields: { scope: ["src"] } });
  const { landed, rejected } = await box.json("merge", "--all");
  expect(landed.map(({ review }) => review.batch)).toEqual([["T1"], ["T2"]]);
  expect(rejected).toMatchObject([{ task: "T3", verdict: "HOLD" }]);
});

test("a base that moves during the run is verified again", async () => {
  const box = project();
  const intrude = `test -e ~/moved || { touch ~/moved; cd ${box.root}; touch b; git add b; git commit -qm B b; }`;
  box.configure({ gates: ["test ! -e a -o ! -e b", intrude] });
  await submit(box, "T1", { a: "" });
  expect((await box.json("merge", "T1")).rejected[0].reason).toBe("gate");
  expect(landedOn(box)).toEqual([]);
});

test("two merges at once land each task once", async () => {
  const box = project({ gates: ["true"] });
  for (const id of ["T1", "T2", "T3"]) await submit(box, id, { [id]: "" });
  await Promise.all([box.ok("merge", "T1", "T2"), box.ok("merge", "T2", "T3")]);
  expect(landedOn(box).sort()).toEqual(["T1", "T2", "T3"]);
  await box.ok("audit");
});

test("conflict markers that a worker committed do not land", async () => {
  const box = project({ gates: ["true"] }, { shared: "start\n" });
  box.branch("task/T1", { shared: "theirs\n" });
  box.commit({ shared: "ours\n" });
  await box.spawn("sh", ["-c", "git switch -q task/T1; git merge main; git commit -qam Merge; git switch -q main"])
    .done;
  await submit(box, "T1", {});
  expect((await box.json("merge", "T1")).rejected[0].summary).toBe("Conflict markers are left in shared.");
});
