import { childEnvironment } from "#system/environment.ts";
import { exec, which } from "#system/exec.ts";
import { installCommand } from "#system/install-hint.ts";
import { isOlderVersion } from "#system/text.ts";
import { type Finding, failure, fine } from "./finding.ts";

const VERSION_TIMEOUT_MS = 20_000;

const PROGRAMS = [
  { name: "git", flag: "--version", oldest: "2.38" },
  { name: "tmux", flag: "-V", oldest: "3.0" },
  { name: "bash", flag: "--version", oldest: "3.2" },
];

/** The first dotted number that a program prints about itself. */
async function versionOf(program: string, flag: string): Promise<string | undefined> {
  const { stdout } = await exec(program, [flag], { env: childEnvironment(), timeoutMs: VERSION_TIMEOUT_MS });
  return /\d+(\.\d+)+/.exec(stdout.toString())?.[0];
}

export function checkPrograms(): Promise<Finding[]> {
  return Promise.all(
    PROGRAMS.map(async ({ name, flag, oldest }) => {
      if (!which(name)) {
        const fix = `Install it: ${installCommand(name)}`;
        return failure(name, { code: "not-installed", message: `${name} is not on PATH.`, fix });
      }
      const version = await versionOf(name, flag);
      if (!version || !isOlderVersion(version, oldest)) return fine(name, version ?? "installed");
      const message = `${name} ${version} is too old: team needs ${oldest} or later.`;
      return failure(name, { code: "too-old", message, fix: `Upgrade it: ${installCommand(name)}` });
    }),
  );
}
