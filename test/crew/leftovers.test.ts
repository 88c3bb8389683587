import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { canConfine } from "../support/read-only.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { COMMIT, crew, promptOf, SCRIPTED, script, work } from "../support/worker.ts";

const oneSeat = (files = {}) => crew(["T1", "T2"], { agents: { dev: SCRIPTED } }, files);
const savedRefs = (box: Sandbox) => box.git("for-each-ref", "--format=%(refname)", "refs/team/saved").split("\n");
const moved = (box: Sandbox, path: string) =>
  readdirSync(box.state("saved"))
    .map((folder) => box.state("saved", folder, "dev", path))
    .find((file) => box.exists(file)) ?? "";

/** Runs T1's script, which must get to its end, and gives the task up. */
async function leave(box: Sandbox, commands: string) {
  script(box, "T1", `${commands}\nexit 7`);
  await box.ok("dispatch", "T1");
  expect((await box.json("wait", "T1")).seat.exitCode).toBe(7);
}

async function nextTask(box: Sandbox) {
  await box.ok("set", "T1", "--status", "dropped");
  await work(box, "T2");
  expect(box.git("diff", "--name-only", "main", "task/T2-do-t2")).toBe("T2.txt");
}

test("what git hides, refuses or would overwrite is kept, and none of it reaches the next task", async () => {
  const box = oneSeat({ ".gitignore": "notes\n", assumed: "", skipped: "", "deep/file": "tracked\n" });
  await leave(
    box,
    `git sparse-checkout set docs
    git init -q nested; (cd nested; ${COMMIT}); git add --sparse nested; git commit -qm Nest
    git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped
    echo one > assumed; echo two > skipped; echo three > notes; echo four > git~1
    dd if=/dev/null of=dump bs=1048576 seek=51`,
  );
  box.commit({ notes: "The owner's.\n" });
  await nextTask(box);
  const [ref] = savedRefs(box);
  expect(box.git("show", `${ref}:assumed`, `${ref}:skipped`)).toBe("one\ntwo");
  expect(box.git("ls-tree", ref as string, "dump")).toBe("");
  expect(moved(box, "dump")).not.toBe("");
  expect((await box.ok("restore")).stdout).toContain(moved(box, "dump"));
  expect(["notes", "git~1", "nested/T1.txt"].map((path) => box.read(moved(box, path))).join("")).toBe(
    "three\nfour\nT1\n",
  );
  expect(box.read(box.state("worktrees/dev/deep/file"))).toBe("tracked\n");
});

test.runIf(canConfine)("a read-only folder or an unreadable file does not jam the seat", async () => {
  const box = oneSeat();
  await leave(box, "mkdir -p cache/mod; echo one > cache/mod/file; chmod -R a-w cache; echo two > shut; chmod 0 shut");
  // Without capabilities, even root is bound by a file's mode.
  const { output, code } = await box.spawn("unshare", ["-U", "bash", "-ec", "team set T1 --status dropped"]).done;
  expect(code, output).toBe(0);
  expect(box.git("show", `${savedRefs(box)[0]}:cache/mod/file`)).toBe("one");
  expect(moved(box, "shut")).not.toBe("");
  expect((await box.spawn("unshare", ["-U", "git", "-C", box.state("worktrees/dev"), "clean", "-fd"]).done).code).toBe(
    0,
  );
});

test("the edits that a half-done rebase had put away are saved", async () => {
  const box = oneSeat();
  box.branch("rival", { "T1.txt": "Theirs.\n" });
  await leave(box, `${COMMIT}; echo edit > README.md; ! git rebase --autostash rival`);
  await nextTask(box);
  expect(box.git("show", `${savedRefs(box).find((ref) => ref.includes("autostash"))}:README.md`)).toBe("edit");
});

test("a resumed worker is told of the commits that it made on a branch of its own", async () => {
  const box = oneSeat();
  await leave(box, `git switch -qc feature; ${COMMIT}`);
  await box.ok("resume");
  const [, look = ""] = /See it with `git (.*?)`/.exec(await promptOf(box, "T1", 2)) ?? [];
  expect(box.git(...look.split(" "))).toContain("+++ b/T1.txt");
});

test("an index that a power cut left empty stops neither the task nor the next", async () => {
  const box = oneSeat();
  const cut = ': > "$(git rev-parse --git-dir)/index"';
  await leave(box, `git status; echo more >> mine; ${cut}`);
  await box.ok("resume");
  expect((await box.json("wait", "T1")).seat.exitCode).toBe(7);
  await nextTask(box);
  expect(box.git("show", `${savedRefs(box)[0]}:mine`)).toBe("more\nmore");
});

test("commits on no branch outlive a deleted worktree", async () => {
  const box = oneSeat();
  await leave(box, `git switch -q --detach; ${COMMIT}; rm -rf "$PWD"`);
  await nextTask(box);
  await box.ok("restore", "T1", "--to", ".");
  expect(box.read("T1.txt")).toBe("T1\n");
});

test("a commit on a branch in a submodule is saved", async () => {
  const box = oneSeat();
  box.git("clone", "-q", ".", "../library");
  box.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../library", "lib");
  box.git("commit", "-qm", "Add a submodule");
  await leave(box, `(cd lib; git switch -qc fix; ${COMMIT}); ${COMMIT}`);
  await nextTask(box);
  expect(savedRefs(box).map((ref) => box.git("show", `${ref}:T1.txt`))).toEqual(["T1"]);
});

test("a reported commit is kept when the next attempt resets the branch", async () => {
  const box = oneSeat();
  script(box, "T1", COMMIT, `git reset -q --hard main; touch other; ${COMMIT}`);
  await work(box, "T1");
  const first = box.git("rev-parse", "task/T1-do-t1");
  await box.ok("rework", "T1", "Again");
  await box.ok("wait", "T1");
  expect(box.git("for-each-ref", "--format=%(objectname)", "refs/team/replaced/T1")).toBe(first);
});
