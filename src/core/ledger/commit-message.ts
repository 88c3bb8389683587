import { resolve } from "node:path";
import { isExecutable } from "#system/exec.ts";
import { readTail, readText, remove, writeAtomic } from "#system/files.ts";
import { git } from "#system/git.ts";
import { nonce } from "#system/ids.ts";
import { runLogged } from "#system/logged-run.ts";
import { refuse } from "#system/problems.ts";
import { printable } from "#system/text.ts";
import { type Project, statePath } from "../project/project.ts";

const HOOK_TIMEOUT_MS = 120_000;

export async function commitMessageHook(root: string): Promise<string | undefined> {
  const hook = resolve(root, await git(root, ["rev-parse", "--git-path", "hooks/commit-msg"], { hooks: true }));
  return isExecutable(hook) ? hook : undefined;
}

/** The first candidate that the repository's commit-msg hook accepts, as the hook leaves it. */
export async function acceptedMessage(project: Project, candidates: string[], fix: string): Promise<string> {
  const { root } = project;
  const hook = await commitMessageHook(root);
  if (!hook) return candidates[0] ?? "";
  const scratch = statePath(project, "tmp", nonce());
  const [file, log] = [`${scratch}/COMMIT_EDITMSG`, `${scratch}/log`];
  const complaints: string[] = [];
  try {
    for (const message of candidates) {
      remove(log);
      writeAtomic(file, message, { durable: false });
      // Through a shell, as git does for a hook that has no #! line.
      const command: [string, ...string[]] = ["sh", "-c", '"$0" "$1"', hook, file];
      const { exitCode } = await runLogged({ command, cwd: root, log, timeoutMs: HOOK_TIMEOUT_MS });
      if (exitCode === 0) return readText(file) ?? message;
      complaints.push(printable(readTail(log, 2000)).trim());
    }
  } finally {
    remove(scratch);
  }
  const title = candidates[0]?.split("\n")[0];
  return refuse("commit-msg", `The commit-msg hook rejects "${title}".\n${complaints[0]}`.trimEnd(), fix);
}
