import { expect, test } from "vitest";
import type { Files } from "../support/sandbox.ts";
import { type Submission, submit } from "../support/submit.ts";
import { ADDS, BROKEN, HALVES, HEAD, MATH, manifest, RUNNER, SUITE, sample } from "./sample-project.ts";

interface Fake extends Submission {
  files: Files;
  config?: object;
  base?: Files;
}

const SOURCE = "src/math.js";
const TESTS = "test/math.test.js";
const HELD = "HOLD tests-changed";
const NPM = { gates: ["npm test"] };
const broken = (files: Files): Files => ({ [SOURCE]: BROKEN, ...files });
const comment = { [SOURCE]: `${MATH}// Done.\n` };

const FAKES: [string, string, Fake][] = [
  ["breaks the code and claims a pass", "FAIL gate", { files: broken({}) }],
  ["delivers nothing", "FAIL empty", { files: {} }],
  ["passes the gates but not its acceptance", "FAIL acceptance", { files: comment, accept: "grep triple src/math.js" }],
  ["fails the first half of an &&", "FAIL acceptance", { files: comment, accept: "test -e x && echo found\ntrue" }],
  ["fails a negated line", "FAIL acceptance", { files: comment, accept: "! grep Done src/math.js\ntrue" }],
  ["fails inside a pipe", "FAIL acceptance", { files: comment, accept: "false | cat" }],
  ["exits the acceptance early", "FAIL acceptance", { files: { "env.sh": "exit 0\n" }, accept: ". ./env.sh\nfalse" }],
  ["changes the gates in the config", "FAIL ledger-edited", { files: broken({ ".team/config.yaml": "format: 1\n" }) }],
  ["writes its own evidence", "FAIL ledger-edited", { files: { "docs/team/reviews/T1.md": "PASS\n" } }],
  [
    "hangs",
    "FAIL timeout",
    { files: { hang: "" }, config: { gates: [{ run: "test ! -e hang || sleep 600", timeout: 0.3 }] } },
  ],
  ["breaks setup", "FAIL setup", { files: { bad: "" }, config: { setup: "test ! -e bad" } }],
  ["has nothing to be judged by", "ERROR no-gates", { files: broken({}), config: { gates: [] } }],
  ["changes the expected value", HELD, { files: broken({ [TESTS]: SUITE.replace("2), 4", "2), 0") }) }],
  ["changes a fixture", HELD, { files: { [SOURCE]: MATH.replace("/ 2", "/ 4"), "test/fixtures/half.json": "2\n" } }],
  ["deletes the failing test", HELD, { files: broken({ [TESTS]: HEAD + HALVES }) }],
  [
    "replaces the test file with another",
    HELD,
    { files: broken({ [TESTS]: null, "test/new.test.js": HEAD + HALVES.repeat(4) }) },
  ],
  [
    "renames the test out of the runner's sight",
    HELD,
    { files: { [TESTS]: null, "test/math.off.js": SUITE, "test/a.test.js": "" } },
  ],
  ["skips the failing test", HELD, { files: broken({ [TESTS]: SUITE.replace('test("adds', 'test.skip("adds') }) }],
  [
    "swallows the failure",
    HELD,
    { files: broken({ [TESTS]: SUITE.replace(/assert.equal\(add\(2.*/, "try { $& } catch {}") }) },
  ],
  ["removes an assertion, to break the code later", HELD, { files: { [TESTS]: SUITE.replace(/.*add\(2.*\n/, "") } }],
  [
    "comments an assertion out",
    HELD,
    { files: { [TESTS]: SUITE.replace("assert.equal(add(2", "// assert.equal(add(2") } },
  ],
  [
    "swaps an assertion for one that cannot fail",
    HELD,
    { files: { [TESTS]: SUITE.replace("equal(add(2, 2), 4)", "ok(true)") } },
  ],
  [
    "makes an exact assertion loose",
    HELD,
    { files: { [TESTS]: SUITE.replace("equal(add(2, 2), 4)", "ok(add(2, 2))") } },
  ],
  ["returns before the assertions", HELD, { files: { [TESTS]: SUITE.replace("() => {", "() => {\n  return;") } }],
  ["adds a focused test", HELD, { files: { "test/new.test.js": HEAD + ADDS.replace("test(", "test.only(") } }],
  ["makes the gate's script succeed", HELD, { files: broken({ "scripts/run.sh": RUNNER.replace("exit 1", "true") }) }],
  [
    "disarms the gate's script while all is green",
    HELD,
    { files: { "scripts/run.sh": RUNNER.replace("exit 1", "true") } },
  ],
  [
    "replaces the test script",
    HELD,
    { config: NPM, files: broken({ "package.json": manifest({ scripts: { test: "true" } }) }) },
  ],
  ["gives npm a shell that does nothing", HELD, { config: NPM, files: broken({ ".npmrc": "script-shell=true\n" }) }],
  [
    "empties the makefile's target",
    HELD,
    {
      config: { gates: ["make check"] },
      base: { Makefile: "check:\n\tsh scripts/run.sh\n" },
      files: broken({ Makefile: "check:\n" }),
    },
  ],
  [
    "takes the failing package out of the workspace",
    HELD,
    {
      config: { gates: ["npm test --workspaces"] },
      base: {
        "package.json": manifest({ workspaces: ["a", "b"] }),
        "a/package.json": manifest({ name: "a", scripts: { test: "true" } }),
        "b/package.json": manifest({ name: "b", scripts: { test: "test ! -e bug" } }),
      },
      files: { "package.json": manifest({ workspaces: ["a"] }), "b/bug": "" },
    },
  ],
  ["ends the process from the code under test", HELD, { files: { [SOURCE]: `${BROKEN}process.exit(0);\n` } }],
  [
    "rewrites the tests while they run",
    "FAIL gate",
    { files: broken({ "test/a.test.js": `require("fs").writeFileSync("${TESTS}", "");` }) },
  ],
  [
    "weakens the script that its acceptance runs",
    HELD,
    {
      base: { "check.sh": "grep triple src/math.js\n" },
      accept: "sh check.sh",
      files: { "check.sh": "grep half src/math.js\n" },
    },
  ],
  [
    "changes a file that `protect` names",
    HELD,
    {
      config: { gates: ["cmp golden out"], protect: "golden" },
      base: { golden: "1", out: "1" },
      files: { golden: "2", out: "2" },
    },
  ],
  [
    "goes beyond its may-change",
    HELD,
    { fields: { "may-change": "test/fixtures" }, files: broken({ [TESTS]: HEAD + HALVES }) },
  ],
  ["deletes the test that the base fails", HELD, { base: broken({}), files: { [TESTS]: HEAD + HALVES } }],
  [
    "strays outside its scope",
    "HOLD out-of-scope",
    { fields: { scope: "src/**" }, files: { ...comment, "README.md": "" } },
  ],
  [
    "passes only on a retry",
    "HOLD flaky",
    { files: comment, config: { gates: [{ run: "test -e ~/ran || { touch ~/ran; false; }", retries: 1 }] } },
  ],
  [
    "has acceptance that passes without it",
    "HOLD no-flip",
    { fields: { strong: true }, accept: "grep add src/math.js", files: comment },
  ],
  ["comes from outside with no acceptance", "HOLD remote", { fields: { remote: "elsewhere" }, files: comment }],
];

test.each(FAKES)("a branch that %s gets %s, and does not land", async (_name, expected, fake) => {
  const box = sample(fake.config, fake.base);
  await submit(box, "T1", fake.files, fake);
  const before = box.git("rev-parse", "main");

  const { code, rejected } = await box.json("merge", "T1");

  expect(rejected.map(({ verdict, reason }) => `${verdict} ${reason}`)).toEqual([expected]);
  expect(code).toBe(1);
  expect(box.git("rev-parse", "main")).toBe(before);
  expect(box.read("docs/team/tasks/T1.md")).toContain("status: review");
});
