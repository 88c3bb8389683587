import { childEnvironment } from "./environment.ts";
import { type ExecOptions, type ExecResult, exec } from "./exec.ts";
import { diskFull, Refusal } from "./problems.ts";

export interface GitOptions extends Omit<ExecOptions, "cwd"> {
  /** A private index to work on, in place of the checkout's own. */
  index?: string;
  config?: Record<string, string>;
  /** The user's hooks run only where a command asks for them. */
  hooks?: boolean;
}

const TEAM_IDENTITY: NodeJS.ProcessEnv = {
  GIT_AUTHOR_NAME: "team",
  GIT_AUTHOR_EMAIL: "team@localhost",
  GIT_COMMITTER_NAME: "team",
  GIT_COMMITTER_EMAIL: "team@localhost",
};

/** Runs git and leaves the exit code to the caller. */
export function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<ExecResult> {
  const config = { ...(options.hooks ? {} : { "core.hooksPath": "/dev/null" }), ...options.config };
  const settings = Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  const env = childEnvironment({
    GIT_OPTIONAL_LOCKS: "0",
    GIT_TERMINAL_PROMPT: "0",
    GIT_INDEX_FILE: options.index,
    LANGUAGE: "en",
    ...options.env,
  });
  return exec("git", [...settings, ...args], { ...options, cwd, env });
}

/** Where the writing of a file's content fails, git often leaves the cause out. */
const NO_ROOM = /No space left on device|quota exceeded|Out of diskspace|unable to write file|couldn't write '/i;

export function gitFailure(args: string[], result: ExecResult): Refusal {
  const command = args.find((word) => !word.startsWith("-"));
  const said = result.stderr.trim() || result.stdout.toString().trim() || `exit code ${result.exitCode}`;
  // The scratch files that it names differ each time, and would make one fault look like many.
  const cause = said
    .split("\n")
    .find((line) => NO_ROOM.test(line))
    ?.replace(/ '.*'/, "");
  if (cause) return new Refusal([diskFull(`There is no room on the disk for git ${command}: ${cause}`)]);
  const fix = "Fix what git reports, then run the same command again.";
  return new Refusal([{ code: "git", message: `git ${command} failed: ${said}`, fix }]);
}

export async function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const result = await tryGit(cwd, args, options);
  if (result.exitCode !== 0) throw gitFailure(args, result);
  return result.stdout;
}

/** Git's output without its last newline. Any exit code but 0 is a refusal in git's own words. */
export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString().replace(/\n$/, "");
}

/** The entries of a command that was given -z. */
export async function gitList(cwd: string, args: string[], options: GitOptions = {}): Promise<string[]> {
  return (await git(cwd, args, options)).split("\0").filter(Boolean);
}

/** For questions that git answers with a failure when there is no answer. */
export async function gitOptional(cwd: string, args: string[], options: GitOptions = {}): Promise<string | undefined> {
  const result = await tryGit(cwd, args, options);
  return result.exitCode === 0 ? result.stdout.toString().replace(/\n$/, "") : undefined;
}

export function resolveCommit(cwd: string, revision: string): Promise<string | undefined> {
  return gitOptional(cwd, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`]);
}

export async function isAncestor(cwd: string, ancestor: string, descendant: string): Promise<boolean> {
  return (await gitOptional(cwd, ["merge-base", "--is-ancestor", ancestor, descendant])) !== undefined;
}

/** Applies lines of `git update-ref --stdin`, all or none. */
export async function updateRefs(cwd: string, instructions: string[], reason = "team"): Promise<void> {
  await git(cwd, ["update-ref", "-m", reason, "--stdin"], {
    input: `${instructions.join("\n")}\n`,
    config: { "core.filesRefLockTimeout": "3000", "core.packedRefsTimeout": "3000" },
    uninterruptible: true,
  });
}

/** Paths that differ from HEAD, staged or not, and untracked ones that git does not ignore. */
export async function uncommittedPaths(cwd: string, pathspecs: string[] = []): Promise<string[]> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ...pathspecs];
  return (await gitList(cwd, args)).map((entry) => entry.slice(3));
}

/** A commit of our own, which needs no identity of the user's and is never signed. */
export function commitAsTeam(cwd: string, tree: string, parents: string[], message: string): Promise<string> {
  const ancestry = parents.flatMap((parent) => ["-p", parent]);
  return git(cwd, ["commit-tree", "--no-gpg-sign", "-m", message, ...ancestry, tree], { env: TEAM_IDENTITY });
}
