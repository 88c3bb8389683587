import { expect, test } from "vitest";
import { hookEvents, RECORD } from "../support/hooks.ts";
import { project } from "../support/sandbox.ts";
import { landedOn, submit, verdictOf } from "../support/submit.ts";
import { COMMIT, crew, promptOf, SCRIPTED, script, work, workFile, written } from "../support/worker.ts";

const playbook = (name: string, text: string) => ({ [`.team/playbooks/${name}.md`]: text });

test("a playbook shapes the prompt, picks the seat and model, and tears down once when the seat is given back", async () => {
  const text = `---
harness: command
model: vendor/big
gates: test -e T1.txt
teardown: echo "$TEAM_TASK $(cat T1.txt)" >> "$HOME/down"; exit 3
---
Mind {{ id }} on {{seat}}, \\{{id}} and \${{ matrix }}.`;
  const box = crew(["T1"], { agents: { dev: "pi", ops: SCRIPTED } }, playbook("Service", text));
  box.write({ "docs/team/tasks/T1.md": `${box.read("docs/team/tasks/T1.md")}Keep {{title}} and $& as typed.\n` });
  await box.ok("set", "T1", "--playbook", "service");
  expect((await work(box, "T1")).seat).toMatchObject({ name: "ops", model: "vendor/big" });
  expect(await promptOf(box, "T1")).toMatch(
    /Mind T1 on ops, \{\{id\}\} and \$\{\{ matrix \}\}\.\n\nKeep \{\{title\}\} and \$& as typed\.[\s\S]*test -e T1.txt/,
  );
  expect(box.exists(`${box.home}/down`)).toBe(false);
  await box.ok("merge", "T1");
  expect(box.read(`${box.home}/down`)).toBe("T1 T1\n");
  expect((await box.json("inbox", "--as", "pm")).messages).toMatchObject([
    { from: "team", text: "The teardown of T1 failed: it exited 3." },
  ]);
});

test("a harness that no seat has takes the place of the seat's own", async () => {
  const box = crew(
    ["T1"],
    { agents: { dev: { ...SCRIPTED, model: "own" } } },
    playbook("default", "---\nharness: pi\n---"),
  );
  expect((await box.json("dispatch", "T1")).problems).toMatchObject([{ message: "pi is not on PATH." }]);
  box.write({ [`${box.bin}/pi`]: `#!/bin/sh\necho "model=$TEAM_MODEL" > ${workFile(box, "T1", "pi")}; sleep 60` });
  script(box, "T1", "");
  await box.ok("dispatch", "T1");
  expect(await written(box, "T1", "pi")).toBe("model=\n");
});

test("a playbook's gates bind its own tasks only, and a change to them makes evidence stale", async () => {
  const box = project({ gates: ["true"] }, playbook("strict", "---\ngates: test ! -e c\n---"));
  const fields = { playbook: "strict" };
  await submit(box, "T1", { a: "" }, { fields });
  await submit(box, "T2", { b: "" }, { fields });
  await submit(box, "T3", { c: "" });
  expect(await verdictOf(box, "T2")).toBe("PASS");
  box.write(playbook("strict", "---\ngates: [test ! -e c, test ! -e b]\n---"));
  expect((await box.json("merge", "--all")).rejected).toMatchObject([{ task: "T2", reason: "gate" }]);
  expect(landedOn(box)).toEqual(["T1", "T3"]);
  await box.ok("audit");

  box.write({ ".team/playbooks/strict.md": null });
  expect((await box.json("merge", "T2")).problems[0].code).toBe("unknown-playbook");
});

test("a bugfix must flip from red to green", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { a: "" }, { fields: { playbook: "bugfix" }, accept: "true" });
  await submit(box, "T2", { b: "" }, { fields: { playbook: "bugfix" }, accept: "test -e b" });
  expect([await verdictOf(box, "T1"), await verdictOf(box, "T2")]).toEqual(["HOLD no-flip", "PASS"]);
});

test("an investigation is read and closed, never reviewed, and cannot be closed over commits", async () => {
  const box = crew(["T1", "T2"], { gates: ["false"], agents: { dev: SCRIPTED } }, { ".team/hooks/needs-you": RECORD });
  script(box, "T1", '! team report; team report --summary "The cache is to blame."');
  script(box, "T2", `${COMMIT}; team report --summary "I fixed it too."`);
  for (const id of ["T1", "T2"]) await box.ok("set", id, "--playbook", "investigation");
  expect(await box.json("run")).toMatchObject({ code: 1, needs: [{ kind: "report" }, { kind: "report" }] });
  await expect.poll(() => hookEvents(box)).toMatchObject([{ task: { id: "T1" } }, { task: { id: "T2" } }]);
  expect(await promptOf(box, "T1")).toContain("Commit nothing");
  expect((await box.json("status")).chores).toEqual([]);
  expect((await box.json("review", "T1")).problems[0].code).toBe("report-only");
  expect(await box.json("merge", "--all")).toMatchObject({ landed: [], rejected: [] });
  expect((await box.json("close", "T1", "--reason", "Read")).task.status).toBe("done");
  expect(box.read("docs/team/reports/T1.md")).toContain("The cache is to blame.");
  expect((await box.json("close", "T2", "--reason", "Read")).problems[0].code).toBe("has-commits");
});

test("mistakes in a playbook are named with their line, and hold up no other", async () => {
  const box = project(
    {},
    {
      ...playbook("a", "\ufeff---\r\nmodel: x\r\nstrnog: true\r\n---\r\n"),
      ...playbook("b", "---\nstrong: yes\n---\n\n{{breif}}"),
      ...playbook("c", "strong: true\n\nNo rules around it."),
    },
  );
  expect((await box.json("playbooks")).problems).toMatchObject([
    { file: ".team/playbooks/a.md", line: 3, fix: expect.stringContaining("Did you mean strong?") },
    { file: ".team/playbooks/b.md", line: 5, fix: expect.stringContaining("Did you mean brief?") },
    { code: "no-front-matter" },
  ]);
  expect((await box.json("task", "--title", "A", "--playbook", "a")).problems[0].line).toBe(3);
  expect((await box.json("task", "--title", "A", "--playbook", "bugfx")).problems[0].fix).toContain("bugfix?");
  await box.ok("task", "--title", "A", "--playbook", "bugfix");
});
