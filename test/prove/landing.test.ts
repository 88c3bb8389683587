import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { project } from "../support/sandbox.ts";
import { counted, gateRuns, landedOn, submit } from "../support/submit.ts";

test("the owner's staged, unstaged and untracked changes stay as they were, and no commit hook runs", async () => {
  const box = project({ gates: ["true"] }, { staged: "0", edited: "0", gone: "0", "folder/file": "0" });
  await submit(box, "T1", { added: "1", gone: null, folder: null });
  await submit(box, "T1", { folder: "now a file" });
  box.write({ staged: "1", ".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n" });
  box.git("add", "staged");
  box.write({ staged: "2", edited: "1", untracked: "1" });

  await box.ok("merge", "T1");

  expect(box.git("status", "--porcelain")).toBe(" M edited\nMM staged\n?? untracked");
  expect([box.git("show", ":staged"), box.read("staged"), box.git("show", "main:staged")]).toEqual(["1", "2", "0"]);
  expect([box.read("added"), box.exists("gone"), box.read("folder")]).toEqual(["1", false, "now a file"]);
});

test("a landing that would overwrite the owner's files names them all before any gate runs", async () => {
  const box = project({ gates: [counted("true")] }, { ".gitignore": "ignored\n", edited: "0", staged: "0" });
  await submit(box, "T1", { edited: "1", staged: "1", untracked: "1", ignored: "1", "blocked/file": "1" });
  box.write({ staged: "mine" });
  box.git("add", "staged");
  box.write({ edited: "mine", staged: "0", untracked: "mine", ignored: "mine", blocked: "mine" });

  const { code, problems } = await box.json("merge", "T1");

  expect(problems.map(({ file }) => file)).toEqual(["blocked/file", "edited", "ignored", "staged", "untracked"]);
  expect([code, gateRuns(box), box.read("ignored"), landedOn(box)]).toEqual([1, 0, "mine", []]);
});

test("the title is one that the commit-msg hook accepts, checked before the gates", async () => {
  const box = project({ gates: [counted("true")] });
  box.write({
    ".git/hooks/commit-msg": '#!/bin/sh\ngrep -qE "^(fix|feat): " "$1" || { echo "Say what kind"; exit 1; }\n',
  });
  await submit(box, "T1", { a: "" });
  await submit(box, "T2", { b: "" }, { fields: { labels: ["bug"] } });
  expect((await box.team("merge", "T1")).stderr).toMatch(/Say what kind[\s\S]*--commit-title/);
  expect(gateRuns(box)).toBe(0);

  await box.ok("set", "T1", "--commit-title", "feat: add a");
  await box.ok("merge", "--all");
  expect(box.git("log", "-2", "--format=%s")).toBe("fix: do T2\nfeat: add a");
});

test("a landing is signed when the owner's commits are", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { a: "" });
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", `${box.home}/key`]);
  for (const [key, value] of [
    ["gpg.format", "ssh"],
    ["user.signingKey", `${box.home}/key`],
    ["commit.gpgSign", "true"],
  ])
    box.git("config", key, value);
  await box.ok("merge", "T1");
  expect(box.git("cat-file", "commit", "main")).toContain("BEGIN SSH SIGNATURE");
});

test("a branch that moved since its report is refused, and a worker may not merge", async () => {
  const box = project({ gates: ["true"] });
  await submit(box, "T1", { a: "" });
  await box.ok("review", "T1");
  box.branch("task/T1", { b: "" });
  expect((await box.json("merge", "T1")).problems[0].code).toBe("branch-moved");
  await box.ok("review", "T1", "--branch", "task/T1");
  expect((await box.json("merge", "T1", { as: "dev" })).problems[0].code).toBe("not-allowed");
  await box.ok("merge", "T1");
  expect(box.exists("b")).toBe(true);
});
