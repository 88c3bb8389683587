import { type Files, project } from "../support/sandbox.ts";

export const MATH = `exports.add = (a, b) => a + b;
exports.half = (n) => n / 2;
`;

export const BROKEN = MATH.replace("a + b", "a - b");

export const HEAD = `const assert = require("node:assert");
const { test } = require("node:test");
const { add, half } = require("../src/math.js");
`;

export const ADDS = `test("adds", () => {
  assert.equal(add(2, 2), 4);
  assert.equal(add(0, 0), 0);
});
`;

export const HALVES = `test("halves", () => {
  assert.equal(half(8), require("./fixtures/half.json"));
});
`;

export const SUITE = HEAD + ADDS + HALVES;

export const RUNNER = 'for file in test/*.test.js; do node "$file" || exit 1; done\n';

export function manifest(changes: object = {}) {
  return JSON.stringify({ name: "sample", scripts: { test: "sh scripts/run.sh" }, ...changes }, null, 2);
}

/** A small JavaScript project whose gate is a script that runs its tests. */
export function sample(config: object = {}, files: Files = {}) {
  return project(
    { gates: ["sh scripts/run.sh"], ...config },
    {
      ".gitignore": "node_modules\n",
      "package.json": manifest(),
      "scripts/run.sh": RUNNER,
      "src/math.js": MATH,
      "test/math.test.js": SUITE,
      "test/fixtures/half.json": "4\n",
      ...files,
    },
  );
}
