import { join } from "node:path";
import { writeAtomic } from "#system/files.ts";
import { refuse } from "#system/problems.ts";
import type { Harness, Launch } from "./harness.ts";
import { cliCommand, modelOf, promptArgument, withSeatArgs } from "./launching.ts";
import { allowedCommands, readableFolders, skipsPermissions } from "./permissions.ts";

// CLIs that run as a `command` does: once for each attempt, with no live state and no mail. None of them has been run.

interface Start {
  /** Before the flags. */
  words?: string[];
  flags: Record<string, string | boolean | undefined>;
  env?: NodeJS.ProcessEnv;
}

function preset(program: string, describe: (launch: Launch) => Start): Harness {
  return {
    interactive: false,
    async launch(launch) {
      const { words = [], flags, env } = describe(launch);
      return { command: cliCommand(launch, program, [...words, ...withSeatArgs(launch, flags)]), env };
    },
  };
}

/** For a CLI that can only run unattended by approving everything. */
function requireSkip(launch: Launch): void {
  if (skipsPermissions(launch)) return;
  refuse(
    "needs-skip",
    `${launch.config.harness} runs unattended only with its permission checks switched off.`,
    `If you accept that, run: team config set agents.${launch.seat}.permissions skip`,
  );
}

export const antigravity: Harness = preset("agy", (launch) => {
  const { name, effort } = modelOf(launch, "google");
  return {
    flags: {
      "--mode": "accept-edits",
      "--print-timeout": "24h",
      "--dangerously-skip-permissions": skipsPermissions(launch),
      "--model": name,
      "--effort": effort,
      "-p": promptArgument(launch),
    },
  };
});

export const copilot: Harness = preset("copilot", (launch) => {
  // A comma would start another rule.
  const commands = allowedCommands(launch).filter((command) => !command.includes(","));
  const tools = commands.map((command) => `shell(${command}${command.startsWith("git ") ? "" : ":*"})`);
  return {
    words: [`--allow-tool=${["write", ...tools]}`, ...readableFolders(launch).map((folder) => `--add-dir=${folder}`)],
    flags: { "--allow-all": skipsPermissions(launch), "--model": modelOf(launch).name, "-p": promptArgument(launch) },
  };
});

export const goose: Harness = preset("goose", (launch) => {
  const [, provider, model] = /^(?:([^/]+)\/)?(.+)$/.exec(modelOf(launch).name ?? "") ?? [];
  return {
    words: ["run"],
    flags: { "--instructions": launch.promptFile, "--provider": provider, "--model": model },
    env: { GOOSE_MODE: skipsPermissions(launch) ? "auto" : (launch.env.GOOSE_MODE ?? "smart_approve") },
  };
});

export const openhands: Harness = preset("openhands", (launch) => {
  requireSkip(launch);
  const { name } = modelOf(launch);
  return {
    flags: { "--headless": true, "--file": launch.promptFile, "--override-with-envs": Boolean(name) },
    env: name ? { LLM_MODEL: name } : undefined,
  };
});

export const aider: Harness = preset("aider", (launch) => {
  // No flag moves its cache, which would count as uncommitted work. The name depends on the parser that it has.
  for (const cache of [".aider.tags.cache.v3", ".aider.tags.cache.v4"])
    writeAtomic(join(launch.cwd, cache, ".gitignore"), "*\n", { durable: false });
  const { name, effort } = modelOf(launch);
  return {
    flags: {
      "--message-file": launch.promptFile,
      "--model": name,
      "--reasoning-effort": effort,
      "--yes-always": skipsPermissions(launch),
      // Otherwise it edits .gitignore and leaves its history in the worktree.
      "--no-gitignore": true,
      "--chat-history-file": `${launch.folder}/aider-chat.md`,
      "--input-history-file": `${launch.folder}/aider-input`,
    },
  };
});

export const cline: Harness = preset("cline", (launch) => {
  requireSkip(launch);
  return { words: [promptArgument(launch)], flags: { "--yolo": true, "--model": modelOf(launch).name } };
});
