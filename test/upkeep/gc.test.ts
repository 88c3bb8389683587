import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { brief, project, type RunOptions, type Sandbox } from "../support/sandbox.ts";
import { submit, verdictOf } from "../support/submit.ts";
import { COMMIT, crew, script, work } from "../support/worker.ts";

const sweep = (box: Sandbox, ...flags: (string | RunOptions)[]) => box.json("gc", "--older-than", "0", ...flags);
const names = (items: { kind: string; name: string }[], kind: string) =>
  items.filter((item) => item.kind === kind).map(({ name }) => name);

test("only branches whose work the base holds are removed", async () => {
  const statuses = { A: "done", "A-2": "wip", B: "done", C: "dropped", D: "done", E: "done" };
  const briefs = Object.entries(statuses).map(([id, status]) => [
    `docs/team/tasks/${id}.md`,
    brief({ id, title: id, status }),
  ]);
  const box = project({}, Object.fromEntries(briefs));
  for (const name of ["task/A-2-empty", "task/D", "task/Z-unknown", "mine"]) box.git("branch", name);
  box.git("worktree", "add", "-q", "../users", "task/D");
  for (const id of ["A", "B", "C", "E"]) box.branch(`task/${id}-x`, { [id]: "1\n" });
  box.commit({ A: "1\n", B: "1\n" });
  box.branch("task/B-x", { B: "after the squash\n" });
  box.commit({ E: "1\n" }, "Land E\n\nTeam-Task: E");
  box.commit({ E: "changed since\n" });

  const branches = box.git("branch");
  expect(names((await sweep(box)).spare, "branch")).toEqual(["task/A-x", "task/E-x"]);
  expect((await sweep(box, "--yes", { as: "dev" })).problems).toMatchObject([{ code: "not-allowed" }]);
  expect(box.git("branch")).toBe(branches);
  expect(names((await sweep(box, "--yes")).kept, "branch")).toEqual(["task/B-x", "task/C-x", "task/D"]);
  expect(box.git("branch")).toBe(branches.replace(/\n {2}task\/[AE]-x/g, ""));
});

test("old logs and acknowledged mail go; what is young, unread, open or in use stays", async () => {
  const gate =
    'test ! -e bad; if [ -e slow ]; then touch "$HOME/began"; until [ -e "$HOME/go" ]; do sleep 0.05; done; fi';
  const box = project({ gates: [`set -e; ${gate}`] });
  await submit(box, "T1", { bad: "" });
  await submit(box, "T2", { slow: "" });
  const { review } = await box.json("review", "T1");
  await box.ok("say", "pm", "Read.");
  await box.ok("inbox", "--as", "pm", "--ack");
  await box.ok("say", "pm", "Unread.");
  expect(await box.json("gc", "--yes")).toMatchObject({ spare: [] });

  const reviewing = verdictOf(box, "T2");
  await expect.poll(() => box.exists(`${box.home}/began`)).toBe(true);
  expect(await sweep(box, "--yes")).toMatchObject({ spare: [{ kind: "mail" }], kept: [{ kind: "checkout" }] });
  box.write({ go: "" }, box.home);
  expect(await reviewing).toBe("PASS");

  const { spare } = await sweep(box, "--yes");
  expect([names(spare, "log").length > 0, readdirSync(box.state("checkouts"))]).toEqual([true, []]);
  expect(box.exists(review.log)).toBe(true);
  expect((await box.json("inbox", "--as", "pm")).messages).toMatchObject([{ text: "Unread." }]);
  await box.ok("merge", "T2");
});

test("a retired seat's worktree goes only once nothing in it is unsaved, and saved files come back", async () => {
  const box = crew(["T1"], {}, { ".gitignore": "node_modules/\n*.db\n", "old.txt": "old\n" });
  script(box, "T1", COMMIT);
  const { worktree } = (await work(box, "T1", "dev")).seat;
  box.write({ "README.md": "Edited.\n", "new/draft.txt": "draft\n", "old.txt": null }, worktree);
  box.write({ "node_modules/x.js": "", "local.db": "rows" }, worktree);
  await box.ok("set", "T1", "--status", "dropped");
  box.configure({ agents: ["ops"] });
  const reason = async () =>
    (await sweep(box, "--yes")).kept.find(({ kind }: { kind: string }) => kind === "worktree")?.reason;
  expect(await reason()).toContain("uncommitted files");
  box.git("-C", worktree, "reset", "-q", "--hard");
  box.git("-C", worktree, "clean", "-fdq");
  expect(await reason()).toBe("it has ignored files: local.db");
  box.write({ "local.db": null }, worktree);
  expect([await reason(), box.exists(worktree)]).toEqual([undefined, false]);

  const [saved] = (await box.json("restore")).saved;
  expect(saved).toMatchObject({
    name: expect.stringMatching(/^T1\/dev-/),
    files: ["README.md", "new/draft.txt", "old.txt"],
  });
  box.write({ "README.md": "Mine.\n" });
  expect((await box.json("restore", "t1", "--to", ".")).problems).toMatchObject([{ code: "would-overwrite" }]);
  expect([box.read("README.md"), box.exists("new")]).toEqual(["Mine.\n", false]);
  box.git("checkout", "README.md");
  expect(await box.json("restore", "T1", "--to", ".")).toMatchObject({ code: 0, notDeleted: ["old.txt"] });
  expect(["README.md", "new/draft.txt", "old.txt"].map((file) => box.read(file))).toEqual([
    "Edited.\n",
    "draft\n",
    "old\n",
  ]);

  expect((await box.json("restore", "T1", "--branch", "main")).problems).toMatchObject([{ code: "exists" }]);
  const { branch } = await box.json("restore", saved.name);
  expect(box.git("show", `${branch}:new/draft.txt`, `${branch}:T1.txt`)).toBe("draft\nT1");
});
