import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { which } from "../../src/system/exec.ts";
import type { Sandbox } from "./sandbox.ts";

const GH = which("gh");

/** CI installs gh, so the check is skipped only on a developer's machine that lacks it. */
export const NO_REAL_GH = !GH && !process.env.CI;

/** Checks each call's flags and JSON fields against the real gh's help, which needs no network. */
export function expectRealGhToKnow(box: Sandbox, calls: string[][]) {
  const ask = (...args: string[]) => {
    const env = { ...box.env, GH_TOKEN: "dummy", GH_NO_UPDATE_NOTIFIER: "1" };
    const { stdout, stderr } = spawnSync(GH ?? "gh", args, { cwd: box.home, env, encoding: "utf8" });
    return `${stdout}${stderr}`.split(/[\s,]+/);
  };
  expect(calls).not.toEqual([]);
  for (const call of new Map(calls.map((args) => [args.filter((_, at) => at !== 2).join(), args])).values()) {
    const command = call.slice(0, call[0] === "api" ? 1 : 2);
    expect(ask(...command, "--help")).toEqual(expect.arrayContaining(call.filter((word) => word.startsWith("--"))));
    if (!call.includes("--json")) continue;
    expect(ask(...command, "--json")).toEqual(expect.arrayContaining(call[call.indexOf("--json") + 1].split(",")));
  }
}
