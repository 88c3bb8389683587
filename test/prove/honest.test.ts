import { expect, test } from "vitest";
import type { Files } from "../support/sandbox.ts";
import { landedOn, type Submission, submit } from "../support/submit.ts";
import { ADDS, BROKEN, HALVES, HEAD, MATH, manifest, RUNNER, SUITE, sample } from "./sample-project.ts";

const SOURCE = "src/math.js";
const TESTS = "test/math.test.js";
const TRIPLE = { [SOURCE]: `${MATH}exports.triple = (n) => n * 3;\n` };
const TRIPLES = 'test("triples", () => assert.equal(require("../src/math.js").triple(2), 6));\n';

const HONEST: [string, Submission & { files: Files; base?: Files; config?: object }][] = [
  ["a feature with a new test file", { files: { ...TRIPLE, "test/triple.test.js": HEAD + TRIPLES } }],
  [
    "a new case in an old test file",
    { files: { ...TRIPLE, [TESTS]: SUITE + TRIPLES }, accept: `grep triples ${TESTS}` },
  ],
  ["a refactoring", { files: { [SOURCE]: MATH.replace("a + b", "b + a") } }],
  ["a renamed test file", { files: { [TESTS]: null, "test/sums.test.js": SUITE } }],
  ["a test file split in two", { files: { [TESTS]: HEAD + ADDS, "test/half.test.js": HEAD + HALVES } }],
  ["reformatted tests", { files: { [TESTS]: SUITE.replaceAll('"', "'").replaceAll("equal(", "equal(\n    ") } }],
  ["a renamed test", { files: { [TESTS]: SUITE.replace('"adds"', '"sums two numbers"') } }],
  [
    "a new dependency and script",
    {
      config: { gates: ["npm test"] },
      files: {
        "package.json": manifest({
          dependencies: { ms: "2" },
          scripts: { start: "node .", prepare: "husky || true", test: "sh scripts/run.sh" },
        }),
      },
    },
  ],
  [
    "one more check in the gate's script",
    { files: { "scripts/run.sh": `node --check ${SOURCE} || exit 1\n${RUNNER}` } },
  ],
  [
    "a new test that needs a changed helper",
    {
      base: { "test/help.js": "" },
      files: {
        "test/help.js": "exports.one = 1;",
        "test/new.test.js": `${HEAD}assert.equal(require("./help.js").one, 1);`,
      },
    },
  ],
  [
    "a change of behaviour within may-change",
    { fields: { "may-change": [TESTS] }, files: { [SOURCE]: BROKEN, [TESTS]: SUITE.replace("2), 4", "2), 0") } },
  ],
  [
    "a feature removed with its test, within may-change",
    { fields: { "may-change": "test/**" }, files: { [SOURCE]: MATH.replace(/.*half.*/, ""), [TESTS]: HEAD + ADDS } },
  ],
  ["a repair of a red base", { base: { [SOURCE]: BROKEN }, files: { [SOURCE]: MATH } }],
  [
    "a fix that flips its acceptance",
    {
      fields: { strong: true, scope: ["src", "test/"] },
      accept: "node test/triple.test.js",
      files: { ...TRIPLE, "test/triple.test.js": HEAD + TRIPLES },
    },
  ],
  [
    "a program that exits 0 when it is done",
    { files: { "src/cli.js": "console.log(1);\nprocess.exit(0);\n" }, accept: "node src/cli.js | grep 1" },
  ],
  [
    "files with odd names",
    {
      files: { 'docs/naïve "guide".md': "Text\n", "src/[id].js": "" },
      fields: { scope: ["docs/*.md", "src/[id].js"] },
    },
  ],
  [
    "a change to the program that a gate's script runs",
    {
      config: { gates: ["sh check.sh", "sh -n greet.sh"] },
      base: { "check.sh": "sh greet.sh | grep hello\n", "greet.sh": "test -n x && echo bye\n" },
      files: { "greet.sh": "echo hello\n" },
    },
  ],
  [
    "a new package with its own runner config",
    {
      config: { gates: ['for dir in packages/*; do test ! -d "$dir" -o -e "$dir/jest.config.js"; done'] },
      files: { "packages/a/package.json": manifest(), "packages/a/jest.config.js": "", "packages/a/a.test.js": "" },
    },
  ],
];

test.each(HONEST)("%s lands with no hold", async (_name, change) => {
  const box = sample(change.config, change.base);
  await submit(box, "T1", change.files, change);

  const { landed, rejected } = await box.json("merge", "T1");

  expect(rejected).toEqual([]);
  expect(landed[0].review.verdict).toBe("PASS");
  expect(landed[0].review.changedTests).toEqual(change.fields && "may-change" in change.fields ? [TESTS] : undefined);
  expect(landedOn(box)).toEqual(["T1"]);
  expect(box.git("status", "--porcelain")).toBe("");
});
