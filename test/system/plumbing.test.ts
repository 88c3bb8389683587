import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { createAtomic, writeAtomic } from "../../src/system/files.ts";
import { tryLock, withLock } from "../../src/system/lock.ts";
import { fence, inline, table } from "../../src/system/markdown.ts";
import { identify } from "../../src/system/processes.ts";
import { createRedactor, secretsIn } from "../../src/system/redact.ts";
import { waitFor } from "../../src/system/watch.ts";
import { sandbox } from "../support/sandbox.ts";

const ENV = {
  API_KEY: "s3cr3t.*value",
  SSH_KEY: "first-line\r\nsecond-line",
  USE_AUTH: "true",
  GIT_AUTHOR_NAME: "Somebody",
};

test.each([
  ["key=s3cr3t.*value!", "key=[redacted]!"],
  ["s3cr\x1b[1m3t.*value", "[redacted]"],
  ["first-line\nsecond-line", "[redacted]\n[redacted]"],
  ["\x1b]0;title\x07\x1b[31mred\x1b[0m\0\r\n", "red\n"],
  ["/home/al/app/a.ts /home/al/x /home/alice", "./a.ts ~/x /home/alice"],
  ["postgres://me:pa55@db/x ssh://git@host/x", "postgres://me:[redacted]@db/x ssh://git@host/x"],
  ["https://ghp_0123456789abcdefghij@host/x", "https://[redacted]@host/x"],
  ["https://a-long-host-name-with-a-port:8080/@me", "https://a-long-host-name-with-a-port:8080/@me"],
  ["true, says Somebody", "true, says Somebody"],
])("the redactor turns %j into %j", (text, redacted) => {
  expect(createRedactor(secretsIn(ENV), { "/home/al": "~", "/home/al/app": "." })(text)).toBe(redacted);
});

test("any text stays text in a table cell and in a fence", () => {
  const markdown = new MarkdownIt({ html: true });
  const { escapeHtml } = markdown.utils;
  const texts = fc.string({ unit: fc.constantFrom(..."|\\`*_[]()<>&#!~a;", "```"), minLength: 1 });
  fc.assert(
    fc.property(texts, (text) => {
      expect(markdown.render(table(["h"], [[inline(text)]]))).toContain(`<td>${escapeHtml(text)}</td>`);
      expect(markdown.render(fence(text, ""))).toBe(`<pre><code>${escapeHtml(text)}\n</code></pre>\n`);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test("an atomic write keeps a link and a mode, and an atomic create replaces nothing", () => {
  const box = sandbox();
  box.write({ "d/real": "old" });
  chmodSync(box.path("d/real"), 0o640);
  symlinkSync("real", box.path("d/link"));
  writeAtomic(box.path("d/link"), "new");
  expect(createAtomic(box.path("d/real"), "other")).toBe(false);
  expect([box.read("d/real"), statSync(box.path("d/real")).mode & 0o777]).toEqual(["new", 0o640]);
  expect(lstatSync(box.path("d/link")).isSymbolicLink()).toBe(true);
  expect(readdirSync(box.path("d"))).toEqual(["link", "real"]);
});

test("a lock holds while its holder lives, and is free once that is killed or its pid is another's", async () => {
  const box = sandbox();
  const { child, done } = box.spawn("sleep", ["600"]);
  const { pid, started } = identify(child.pid);
  box.write({ [`lock/${pid}-${started}-x`]: "", [`reused/${pid}-earlier-x`]: "" });
  await expect(withLock(box.path("lock"), () => {}, { timeoutMs: 0 })).rejects.toThrow(`Process ${pid}`);
  expect(tryLock(box.path("reused"))).toBeDefined();
  child.kill("SIGKILL");
  await done;
  expect(tryLock(box.path("lock"))).toBeDefined();
});

test("a wait sees a change in a folder that could not be watched", async () => {
  const box = sandbox();
  const seen = waitFor(() => box.exists("later/file") || undefined, { folders: () => [box.path("later")], pollMs: 20 });
  box.write({ "later/file": "" });
  expect(await seen).toBe(true);
});
