import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { type RunOptions, type Sandbox, TEAM } from "./sandbox.ts";

/** Some systems allow no user namespaces. */
export const canConfine = spawnSync("unshare", ["-rm", "true"]).status === 0;

const CONFINE = `set -e
mount --bind "$ALL" "$ALL"
if [ -n "$WRITABLE" ]; then mount --bind "$WRITABLE" "$WRITABLE"; fi
mount -o remount,bind,ro "$ALL"
cd "$PWD"
exec "$@"`;

/** Runs the CLI where the whole sandbox is read-only, but for the mail folder of the seat in `as`. */
export function confined(box: Sandbox, args: string[], options: RunOptions = {}) {
  const writable = options.as && box.state("mail", options.as);
  if (writable) mkdirSync(writable, { recursive: true });
  const env = { ...options.env, ALL: box.dir, WRITABLE: writable };
  return box.spawn("unshare", ["-rm", "bash", "-c", CONFINE, "-", process.execPath, TEAM, ...args], { ...options, env })
    .done;
}
