import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freshClone } from "./source.ts";

test.each(["test", "demo"])("with no tmux and no way to install it, npm run %s says how", async (script) => {
  const box = freshClone();
  for (const name of ["node", "npm", "sh"])
    symlinkSync(join(process.env.TEST_TOOLS as string, name), join(box.bin, name));
  const { code, stderr } = await box.spawn("npm", ["run", script], { env: { PATH: box.bin } }).done;
  expect(code).toBe(1);
  expect(stderr).toMatch(/not installed.*install (-y )?tmux/s);
});
