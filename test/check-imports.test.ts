import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "./support/sandbox.ts";

test("the import check names each import that points upward, and no other", async () => {
  const box = sandbox();
  box.write({
    "src/system/up.ts": '// import "#apps/cli/a.ts"\nawait import("#core/mail/a.ts");',
    "src/core/mail/a.ts": 'import "../ledger/a.ts";\nexport type { A } from "../crew/a.ts";',
    "src/apps/web/a.tsx": 'import type { A } from "#core/mail/a.ts";\nimport { b } from "#system/b.ts";\n<p />;',
    "src/misc/a.ts": "",
  });
  const script = join(import.meta.dirname, "../scripts/check-imports.mjs");
  const { code, stderr } = await box.spawn("node", [script, box.root]).done;
  expect(code).toBe(1);
  expect(stderr.match(/^\S+/gm)?.sort()).toEqual([
    "src/apps/web/a.tsx:2:",
    "src/core/mail/a.ts:2:",
    "src/misc/a.ts:",
    "src/system/up.ts:2:",
  ]);
});
