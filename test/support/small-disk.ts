import { mkdirSync, statfsSync } from "node:fs";
import { expect } from "vitest";
import { type Sandbox, TEAM } from "./sandbox.ts";

const MOUNT = `set -e
cp -a "$1" "$1.kept"; mount -t tmpfs -o size=64m small "$1"; cp -a "$1.kept/." "$1"
echo ready; exec sleep 600`;

/** Moves a folder of the sandbox to a disk of its own, which only the commands that are run through this can see. */
export async function smallDisk(box: Sandbox, folder: string) {
  mkdirSync(folder, { recursive: true });
  const keeper = box.spawn("unshare", ["-rm", "bash", "-c", MOUNT, "-", folder]);
  await expect.poll(() => keeper.seen.stdout + keeper.seen.stderr).toBe("ready\n");
  const enter = [`--target=${keeper.child.pid}`, "--user", "--mount", "--preserve-credentials"];
  const run = (...words: string[]) =>
    box.spawn("nsenter", [...enter, "bash", "-c", 'cd "$0" && exec "$@"', box.root, ...words]).done;
  return {
    run,
    json: async (...args: string[]) => JSON.parse((await run(process.execPath, TEAM, ...args, "--json")).stdout),
    async leave(kibibytes: number) {
      const { blocks, bfree, bsize } = statfsSync(`/proc/${keeper.child.pid}/root${folder}`);
      const size = (blocks - bfree) * bsize + kibibytes * 1024;
      expect(await run("mount", "-o", `remount,size=${size}`, folder)).toMatchObject({ code: 0 });
    },
  };
}
