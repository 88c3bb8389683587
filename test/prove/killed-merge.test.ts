import { cpSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../support/sandbox.ts";
import { landedOn, submit } from "../support/submit.ts";

/** Runs git, and kills the caller after its nth command that writes. Each step of a merge ends with one. */
const KILLING_GIT = `#!/bin/sh
"$REAL_GIT" "$@"; status=$?
case " $* " in *" read-tree "* | *" update-index "* | *" commit-tree "* | *" update-ref "* | *" push "*)
  echo >> "$HOME/steps"
  if [ "$(wc -l < "$HOME/steps")" -eq "$KILL_AT" ]; then kill -9 $PPID; fi
esac
exit $status
`;

test.each(["local", "push"])(
  "with land: %s, a merge that is killed at any step is finished by the next",
  async (land) => {
    const ids = land === "local" ? ["T1", "T2"] : ["T1"];
    const box = project({ gates: ["true"], land }, { edited: "0", mine: "0" });
    box.git("clone", "-q", "--bare", ".", ".git/remote");
    box.git("remote", "add", "origin", box.path(".git/remote"));
    for (const id of ids) await submit(box, id, id === "T1" ? { edited: "1", T1: "" } : { [id]: "" });
    box.write({ mine: "uncommitted", "../killing/git": KILLING_GIT });
    const folders = [box.root, box.env.TEAM_HOME];
    for (const folder of folders) cpSync(folder, `${folder}.before`, { recursive: true });
    const env = { PATH: `${box.path("../killing")}:${box.env.PATH}`, REAL_GIT: `${process.env.TEST_TOOLS}/git` };

    // The steps before a push are the same as for a local landing.
    const first = land === "local" ? 1 : 10;
    for (let step = first; ; step++) {
      box.write({ [`${box.home}/steps`]: "" });
      const killed = await box.team("merge", ...ids, { env: { ...env, KILL_AT: String(step) } });
      if (killed.code !== null) {
        expect([killed.code, step - first > 4]).toEqual([0, true]);
        break;
      }
      if (box.read("docs/team/tasks/T1.md").includes("status: done")) expect(landedOn(box)).toEqual(ids);

      await box.ok("merge", ...ids);

      expect([step, landedOn(box), box.read("edited"), box.read("mine")]).toEqual([step, ids, "1", "uncommitted"]);
      expect([step, box.git("status", "--porcelain", "--", ":!docs/team/tasks")]).toEqual([step, " M mine"]);
      expect([box.git("branch", "--list", "task/*"), box.exists(".git/index.lock")]).toEqual(["", false]);
      if (land === "push") expect(box.git("ls-remote", "origin", "main")).toContain(box.git("rev-parse", "main"));
      expect((await box.json("audit")).proved).toHaveLength(ids.length);
      for (const folder of folders) {
        rmSync(folder, { recursive: true });
        cpSync(`${folder}.before`, folder, { recursive: true });
      }
    }
  },
  300_000,
);
