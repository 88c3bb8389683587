import { rmSync } from "node:fs";
import type { Files, Sandbox } from "../test/support/sandbox.ts";
import { median } from "./frame.ts";

export function sourceFiles(count: number): Files {
  return Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`src/${at % 200}/${at}.js`, `export default ${at};\n`]),
  );
}

/** Half the time of a fresh `git worktree add`, which is what a warm checkout has to beat. */
export function halfFreshWorktree(box: Sandbox): number {
  const times = [0, 1, 2].map(() => {
    const started = performance.now();
    box.git("worktree", "add", "-q", "--detach", "../fresh");
    const ms = performance.now() - started;
    rmSync(box.path("../fresh"), { recursive: true });
    box.git("worktree", "prune");
    return ms;
  });
  return Math.round(median(times) / 2);
}
