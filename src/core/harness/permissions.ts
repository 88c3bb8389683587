import { mailFolder } from "../mail/mailbox.ts";
import type { Launch } from "./harness.ts";
import { PM_SKILL } from "./launching.ts";

const GIT_READS = "status diff log show blame grep ls-files ls-tree rev-parse rev-list merge-base cat-file describe";
/** Not push, config, remote or worktree, which reach beyond the seat. */
const GIT_WRITES = "add commit rm mv restore checkout switch branch merge rebase cherry-pick revert reset apply stash";
const SHELL_BASICS = "cd pwd ls echo head tail wc grep";

export function skipsPermissions({ config }: Launch): boolean {
  return config.permissions === "skip";
}

/**
 * The CLIs judge each part of `a && b | c` on its own. Parts that would say too much as the start of a command are left
 * out, and such a check is asked about like any other command.
 */
function plainCommands(script: string): string[] {
  const parts = script.replaceAll("\\\n", " ").match(/(?:'[^']*'|"[^"]*"|[<>]&|[^;&|\n])+/g) ?? [];
  return parts
    .map((part) => part.replace(/\s+\d?>.*$|^\s*!\s/g, "").trim())
    .filter((part) => /^[\w./]/.test(part) && !/[*?`\n]|\$\(|<</.test(part))
    .filter((part) => !/^((ba|z|da)?sh|env|xargs|eval|sudo|git|node|python3?|do|done|then|else|fi)$/.test(part));
}

/** The commands that an agent may run unasked, each with any further arguments. */
export function allowedCommands({ project, seat, checks, readOnly }: Launch): string[] {
  // The PM works in the owner's own checkout, where only `team` may change what git holds.
  const git = (seat === "pm" || readOnly ? GIT_READS : `${GIT_READS} ${GIT_WRITES}`)
    .split(" ")
    .map((verb) => `git ${verb}`);
  const scripts = [...checks, project.config.setup?.run ?? ""];
  return [...new Set(["team", ...git, ...SHELL_BASICS.split(" "), ...scripts.flatMap(plainCommands)])];
}

/** Folders outside its worktree that an agent is told to read from. */
export function readableFolders({ project, seat }: Launch): string[] {
  return [mailFolder(project, seat), ...(seat === "pm" ? [PM_SKILL] : [])];
}
