import { homedir } from "node:os";
import { join } from "node:path";
import { teamHome } from "#core/project/state-folder.ts";
import { childEnvironment } from "#system/environment.ts";
import { exec, which } from "#system/exec.ts";
import { refuse } from "#system/problems.ts";

// What the files that start us from the desktop have in common.

/** A user's folder by the XDG rules. */
export function xdgFolder(variable: string, ...fallback: string[]): string {
  return process.env[variable] || join(homedir(), ...fallback);
}

/** The settings that a service would otherwise lack. No key is among them: those come from the store. */
export function carriedEnvironment(): [string, string][] {
  const names = [
    "PATH",
    "TEAMSHARE_API_URL",
    "TEAMSHARE_WS_URL",
    "TEAMSHARE_ASK_TIMEOUT",
    "LLM_BASE_URL",
    "LLM_MODEL",
    "LLM_TEMPERATURE",
    "LLM_MAX_TOKENS",
    "LLM_MAX_STEPS",
  ];
  return [
    ["TEAM_HOME", teamHome()],
    ...names.flatMap((name): [string, string][] => (process.env[name] ? [[name, process.env[name]]] : [])),
  ];
}

export async function runSystemTool(program: string, args: string[], instead: string): Promise<void> {
  if (!which(program)) refuse("not-installed", `${program} is not on PATH.`, instead);
  const { exitCode, stderr } = await exec(program, args, { env: childEnvironment(), timeoutMs: 60_000 });
  if (exitCode !== 0)
    refuse("system", `${program} ${args.join(" ")} failed: ${stderr.trim() || `exit ${exitCode}`}`, instead);
}

export type PlistValue = string | boolean | PlistValue[] | { [key: string]: PlistValue };

function xml(text: string): string {
  return text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function plistValue(value: PlistValue): string {
  if (typeof value === "string") return `<string>${xml(value)}</string>`;
  if (typeof value === "boolean") return `<${value}/>`;
  if (Array.isArray(value)) return `<array>${value.map(plistValue).join("")}</array>`;
  return `<dict>\n${Object.entries(value)
    .map(([key, item]) => `<key>${xml(key)}</key>${plistValue(item)}\n`)
    .join("")}</dict>`;
}
