import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import type { Sandbox } from "../support/sandbox.ts";
import { COMMIT, crew, HOLD, promptOf, release, SCRIPTED, script, work, written } from "../support/worker.ts";

const ONE_SEAT = { agents: { dev: SCRIPTED } };

const savedRefs = (box: Sandbox) => box.git("for-each-ref", "--format=%(refname)", "refs/team/saved").split("\n");

test("all that a worker leaves is saved before the next task gets its warm worktree", async () => {
  const box = crew(["T1", "T2"], ONE_SEAT, { ".gitignore": "cache\n", same: "aaa\n" });
  script(
    box,
    "T1",
    `echo bbb > same; echo warm > cache; echo build >> .gitignore; echo output > build; git add .gitignore
    git switch -q --detach; git commit -qm "Stray commit"
    echo staged > both; git add both; echo edited > both; echo new > "ünï file"; git init -q nested; echo n > nested/n
    touch "$(git rev-parse --git-dir)/index.lock"; exit 3`,
  );
  script(box, "T2", `cat cache > "$WORK/cache"; ${COMMIT}`);
  await box.ok("dispatch", "T1");
  await box.team("wait", "T1");
  box.write({ "docs/team/tasks/T1.md": box.read("docs/team/tasks/T1.md").replace("wip", "todo") });

  const { stderr } = await box.ok("dispatch", "T2");
  const [ref = "", ignored] = savedRefs(box);
  expect(stderr).toContain(ref);
  const saved = [`${ref}:same`, `${ref}:both`, `${ref}^2:both`, `${ref}:ünï file`, `${ignored}:build`];
  expect(box.git("show", ...saved)).toBe("bbb\nedited\nstaged\nnew\noutput");
  expect(box.git("log", "-1", "--format=%s", `${ref}^`)).toBe("Stray commit");
  expect(box.read(`${/Moved \S+ to (\S+),/.exec(stderr)?.[1]}/n`)).toBe("n\n");
  await box.ok("wait", "T2");
  expect(box.git("diff", "--name-only", "main", "task/T2-do-t2")).toBe("T2.txt");
  expect(await written(box, "T2", "cache")).toBe("warm\n");
});

test("setup runs when its inputs change, and cannot touch the owner's git config even when it is killed", async () => {
  const run = `git config core.hooksPath .husky; echo "$TEAM_TASK" >> ~/setups; until [ -e ~/go ]; do sleep 0.05; done`;
  const box = crew(["T1", "T2", "T3"], { ...ONE_SEAT, setup: { run, inputs: ["lock"] } }, { lock: "1\n" });
  const config = box.read(".git/config");
  await box.ok("dispatch", "T1");
  await expect.poll(() => box.exists(`${box.home}/setups`)).toBe(true);
  const { seat } = await box.json("wait", "T1", "--timeout", "0");
  expect(seat).toMatchObject({ state: "starting", detail: "running setup" });
  process.kill(box.processes().find(({ pid }) => pid === seat.pid)?.parent as number, "SIGKILL");
  await box.team("wait", "T1");
  box.write({ [`${box.home}/go`]: "" });

  for (const id of ["T1", "T2", "T3"]) {
    if (id === "T3") box.commit({ lock: "2\n" });
    await work(box, id);
    await box.ok("set", id, "--status", "dropped");
  }
  expect(box.read(`${box.home}/setups`)).toBe("T1\nT1\nT3\n");
  expect(box.read(".git/config")).toBe(config);
  expect(box.git("show", "task/T1-do-t1:T1.txt")).toBe("T1");
});

test("a failed setup keeps a new worker from starting, but not the one whose branch broke it", async () => {
  const box = crew(["T1", "T2"], { setup: { run: "cat needed", inputs: ["needed"] } }, { needed: "" });
  script(box, "T1", `git rm -q needed; ${COMMIT}`, "true");
  await work(box, "T1");
  await box.ok("rework", "T1", "Mend setup");
  expect(await promptOf(box, "T1", 2)).toMatch(/Setup failed.*No such file/s);
  box.commit({ needed: null });
  await box.ok("dispatch", "T2");
  expect((await box.json("wait", "T2")).seat).toMatchObject({ state: "dead", detail: "setup exited with code 1" });
});

test("a task goes on from its commits after its worktree, or the whole state folder, is deleted", async () => {
  const box = crew();
  const attempt = (name: string) => `${COMMIT}; echo $$ > "$WORK/${name}"; ${HOLD}`;
  script(box, "T1", attempt("first"), attempt("second"), COMMIT);
  await box.ok("dispatch", "T1");
  await written(box, "T1", "first");
  await box.ok("stop", "dev");
  rmSync(box.state("worktrees/dev"), { recursive: true });
  await box.ok("resume", "dev");
  const orphan = Number(await written(box, "T1", "second"));
  rmSync(box.state(), { recursive: true });
  await box.ok("resume");
  expect(box.processes().map(({ pid }) => pid)).not.toContain(orphan);
  await box.ok("wait", "T1");
  expect(box.git("show", "task/T1-do-t1:T1.txt")).toBe("T1\nT1\nT1");
  await box.ok("down");
  expect(box.processes()).toEqual([]);
});

test("rework takes its branch to another seat when its own is busy, and waits ahead of new tasks when all are", async () => {
  const box = crew(["T1", "T2", "T3", "T4"]);
  for (const id of ["T2", "T3"]) script(box, id, `${HOLD}; team report --blocked --summary Stuck`);
  await work(box, "T1");
  await box.ok("set", "T1", "--status", "blocked");
  await box.ok("dispatch", "ops", "T3");
  await box.ok("dispatch", "dev", "T2");
  await box.ok("dispatch", "T4", "--queue");
  expect(await box.json("rework", "T1", "Again")).toMatchObject({ queued: true, task: { status: "wip" } });
  release(box, "T3");
  await box.ok("wait", "T1");
  expect(await written(box, "T1", "launches")).toBe("dev\nops\n");
  expect(box.git("show", "task/T1-do-t1:T1.txt")).toBe("T1\nT1");
  expect((await box.json("show", "T4")).task.status).toBe("todo");
});

test("a seat gets the submodules, and edits in them are saved too", async () => {
  const box = crew(["T1", "T2"], ONE_SEAT);
  box.git("clone", "-q", ".", "../library");
  box.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../library", "lib");
  box.git("commit", "-qm", "Add a submodule");
  script(box, "T1", "echo edit >> lib/README.md; team report --blocked --summary Stuck");
  await box.ok("dispatch", "T1");
  await box.team("wait", "T1");
  await work(box, "T2");
  expect(box.git("show", `${savedRefs(box).find((ref) => ref.includes("submodule"))}:README.md`)).toBe(
    "A project.\nedit",
  );
  expect(box.read(box.state("worktrees/dev/lib/README.md"))).toBe("A project.\n");
});

test("a copied file that git does not ignore is refused", async () => {
  const box = crew(["T1"], { copy: [".env"] });
  box.write({ ".env": "KEY=sesame-42\n" });
  expect((await box.json("dispatch", "T1")).problems[0].code).toBe("copy-not-ignored");
  expect(box.exists(box.state("worktrees/dev/.env"))).toBe(false);
});
