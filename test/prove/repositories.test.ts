import { expect, test } from "vitest";
import { project, type Sandbox } from "../support/sandbox.ts";
import { landedOn, submit, verdictOf } from "../support/submit.ts";

/** Submits what a script leaves in a worktree of the task's branch. */
async function submitBy(box: Sandbox, id: string, script: string) {
  const steps = `git worktree add -q -b task/${id} ../work; cd ../work; ${script}; git add -A; git commit -qm Work`;
  expect(await box.spawn("bash", ["-ec", steps]).done).toMatchObject({ code: 0 });
  box.write({ "../work": null });
  box.git("worktree", "prune");
  await submit(box, id, {});
}

test("links, modes and any name that the file system takes land and are reverted, whatever git's settings", async () => {
  const box = project({ gates: ["true"] }, { "folder/file": "", run: "" });
  box.git("config", "grep.patternType", "fixed");
  box.git("config", "color.ui", "always");
  const latin1 = process.platform === "linux" ? String.raw`$'caf\xe9'` : "";
  await submitBy(
    box,
    "T1",
    String.raw`rm -r folder; ln -s run folder; chmod +x run; touch ./-rf ':(top)' $'a\nb' ${latin1}`,
  );
  const filesOf = (revision: string) => box.git("ls-tree", revision).replace(/.*\tdocs\n/, "");
  const [before, after] = [filesOf("main"), filesOf("task/T1")];

  await box.ok("merge", "T1");
  await box.ok("audit");
  expect([filesOf("main"), box.git("status", "--porcelain")]).toEqual([after, ""]);
  await box.ok("revert", "T1");
  expect([filesOf("main"), box.git("status", "--porcelain")]).toEqual([before, ""]);
});

test("gates get the line ends that the commit asks for, not the owner's or an earlier candidate's", async () => {
  const box = project({ gates: ["bash check.sh"] }, { "check.sh": "true\n", "run.bat": "echo\n" });
  box.git("config", "core.autocrlf", "true");
  const hasCr = String.raw`grep $'\r' run.bat`;
  await submit(box, "T1", { a: "" }, { accept: `! ${hasCr}` });
  await submit(box, "T2", { ".gitattributes": "*.bat text eol=crlf\n" }, { accept: hasCr });
  expect([await verdictOf(box, "T1"), await verdictOf(box, "T2")]).toEqual(["PASS", "PASS"]);
  await box.ok("set", "T1", "--accept", "test ! -e .gitattributes");
  expect(await verdictOf(box, "T1")).toBe("PASS");

  await box.ok("merge", "T2");
  expect(box.git("status", "--porcelain")).toBe("");
});

test("--fresh writes every file again, as after installing a filter such as Git LFS", async () => {
  const box = project({ gates: ["grep content data"] }, { ".gitattributes": "data filter=big\n", data: "pointer\n" });
  await submit(box, "T1", { a: "" });
  expect(await verdictOf(box, "T1")).toBe("ERROR base-red");
  box.git("config", "filter.big.smudge", "sed s/pointer/content/");
  box.git("config", "filter.big.clean", "sed s/content/pointer/");
  expect(await verdictOf(box, "T1", "--fresh")).toBe("PASS");
});

test("a branch built on one that has landed since keeps its edits to that work, and its deletions", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { kept: "one\n", scaffold: "temporary\n" });
  box.git("branch", "task/T2", "task/T1");
  await submit(box, "T2", { kept: "two\n", scaffold: null });
  box.git("branch", "task/T3", "task/T2");
  await submit(box, "T3", { kept: "three\n" }, { fields: { deps: ["T2"] } });
  await submit(box, "T2", { afterthought: "" });

  await box.ok("merge", "T1");
  await box.ok("merge", "T2");
  await box.ok("merge", "T3");
  expect([box.read("kept"), box.exists("scaffold"), box.exists("afterthought")]).toEqual(["three\n", false, true]);
});

test("markers that a rebase left do not land, and those of a new fixture do", async () => {
  const box = project({ gates: ["true"] }, { shared: "start\n" });
  box.branch("theirs", { shared: "theirs\n" });
  box.commit({ shared: "ours\n" });
  await submitBy(box, "T1", "git cherry-pick theirs || true");
  await submit(box, "T2", { "sample.txt": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> 0123abc (Example)\n" });
  const { rejected } = await box.json("merge", "--all");
  expect([rejected[0].summary, landedOn(box)]).toEqual(["Conflict markers are left in shared.", ["T2"]]);
});

test("a nested repository, or a submodule's commit that nobody can fetch, fails its own task and no other", async () => {
  const library = project();
  const box = project({ gates: ["true"] });
  box.git("config", "--global", "protocol.file.allow", "always");
  box.git("submodule", "add", "-q", library.root, "vendor");
  box.git("commit", "-qm", "Add a submodule");
  await submitBy(box, "T1", "git init -q app; touch app/file; git -C app add file; git -C app commit -qm App");
  await submitBy(box, "T2", "git submodule update -q; git -C vendor commit -qm Unpushed --allow-empty");
  await submit(box, "T3", { a: "" });

  const { rejected } = await box.json("merge", "--all");

  expect(rejected).toMatchObject([
    { task: "T1", reason: "setup", summary: "The files of app are not in the commit." },
    { task: "T2", reason: "setup", failure: expect.stringContaining("vendor") },
  ]);
  expect(landedOn(box)).toEqual(["T3"]);

  box.write({ "vendor/mine": "Not committed" });
  await submitBy(box, "T4", "git rm -q vendor");
  await box.ok("merge", "T4");
  expect(box.read("vendor/mine")).toBe("Not committed");
});

test("a sparse checkout must hold the ledger, and stays sparse while the gates see everything", async () => {
  const box = project({ gates: ["test -e far/file"] }, { "near/file": "", "far/file": "" });
  await submit(box, "T1", { "far/new": "" });
  box.git("sparse-checkout", "set", "near", ".team");
  const { problems } = await box.json("merge", "T1");
  expect(problems[0].fix).toContain("git sparse-checkout add .team docs/team");

  box.git("sparse-checkout", "add", ".team", "docs/team");
  await box.ok("merge", "T1");
  expect([box.exists("far"), box.exists("docs/team/reports/T1.md")]).toEqual([false, true]);
});

test("an edit that the owner has hidden from git status is named, and kept", async () => {
  const box = project({ gates: ["true"] }, { settings: "shared" });
  await submit(box, "T1", { settings: "new" });
  box.git("update-index", "--skip-worktree", "settings");
  box.write({ settings: "mine" });
  expect([(await box.json("merge", "T1")).problems[0].code, box.read("settings")]).toEqual(["local-changes", "mine"]);
});

test.each([
  ["a folder", "mkdir vendor; echo plain > vendor/file", "vendor/file"],
  ["a file", "echo plain > vendor", "vendor"],
])("a submodule gives way to %s once the owner has emptied it", async (_, script, file) => {
  const box = project({ gates: ["true"] });
  box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", project().root, "vendor");
  box.git("commit", "-qm", "Add a submodule");
  await submitBy(box, "T1", `git rm -q vendor; ${script}`);
  expect((await box.json("merge", "T1")).problems).toMatchObject([
    { fix: expect.stringMatching(/git submodule deinit -- vendor$/) },
  ]);
  box.git("submodule", "deinit", "--", "vendor");
  await box.ok("merge", "T1");
  expect([box.read(file), box.git("status", "--porcelain")]).toEqual(["plain\n", ""]);
});

test("a landing merges each task once, and a branch that shares no history is a conflict", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { a: "" });
  box.git("branch", "task/T2", box.git("commit-tree", "-m", "Unrelated", "main^{tree}"));
  await submit(box, "T2", { b: "" });
  expect(await verdictOf(box, "T2")).toBe("FAIL conflict");
  const trace = `${box.home}/trace`;
  await box.ok("merge", "T1", { env: { GIT_TRACE: trace } });
  expect(box.read(trace).match(/built-in: git merge-tree/g)).toHaveLength(1);
});
