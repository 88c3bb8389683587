import { join } from "node:path";
import { expect, test } from "vitest";
import { project, sandbox } from "../support/sandbox.ts";
import { snapshot } from "../support/snapshot.ts";
import { submit, verdictOf } from "../support/submit.ts";

const OPENSPEC = join(import.meta.dirname, "../../node_modules/@fission-ai/openspec/bin/openspec.js");
const LIST = "openspec/changes/add-login/tasks.md";

const SPEC = `# login Specification

## Purpose

Says who may come in, and what becomes of those who give no password at all.

## Requirements

### Requirement: Empty passwords

The system SHALL refuse an empty password.

#### Scenario: Nothing typed

- **WHEN** the password is empty
- **THEN** the login fails
`;

const TASKS = `# Tasks

## 1. Setup

- [x] 1.1 Add the module
- [ ] 1.2 Check passwords: \`a | b\`
  - [x] 1.2.1 Empty ones
- [A](https://example.com)

\`\`\`
- [ ] 9.9 Only an example
\`\`\`

## 2. Finish

* [X] 2.9 Write docs
    - [ ] The last page
* [~] 2.10 Write tests
`;

test("the real OpenSpec validates in a review's checkout, with telemetry off", async () => {
  const box = sandbox();
  const wrapper = `#!/bin/sh\necho "$OPENSPEC_TELEMETRY" >> "$HOME/telemetry"\nDO_NOT_TRACK=1 exec node ${OPENSPEC} "$@"\n`;
  box.write({ openspec: wrapper }, box.bin);
  box.commit({ "openspec/config.yaml": "schema: spec-driven\n" });
  await box.ok("init", "--yes", "--no-skills", "--gate", "true");
  await submit(box, "T1", { "openspec/specs/login/spec.md": SPEC });
  await submit(box, "T2", { "openspec/specs/login/spec.md": SPEC.replace(/#### .*/s, "") });
  expect([await verdictOf(box, "T1"), await verdictOf(box, "T2")]).toEqual(["PASS", "FAIL gate"]);
  expect(box.read(`${box.home}/telemetry`)).toMatch(/^(0\n)+$/);
});

test.each([
  [{ "package.json": '{"devDependencies": {"@fission-ai/openspec": "1"}}' }, "node_modules/.bin/openspec validate"],
  [{}, "npx --yes -p @fission-ai/openspec@1 openspec validate"],
])("with %j and no OpenSpec on PATH, the gate is %s", async (files, gate) => {
  const box = sandbox();
  box.commit({ "openspec/specs/login/spec.md": SPEC, ...files });
  expect((await box.json("init", "--print")).config.gates).toMatchObject([{ run: expect.stringContaining(gate) }]);
});

test("a change's open items become tasks in order, once", async () => {
  const box = project(
    {},
    { [LIST]: TASKS.replaceAll("\n", "\r\n"), "openspec/changes/add-login/proposal.md": "Why.\n" },
  );
  await box.ok("import", "--openspec", "add-login", "--print");
  expect(box.exists("docs")).toBe(false);
  await box.ok("import", "--openspec", "openspec/changes/add-login/");
  const { tasks } = await box.json("board");
  expect(tasks).toMatchObject([
    { id: "add-login-1.2", title: "Check passwords: `a | b`", deps: [] },
    { id: "add-login-2.9", title: "Write docs", deps: ["add-login-1.2"] },
    { id: "add-login-2.10", title: "Write tests", deps: ["add-login-2.9"] },
  ]);
  expect(box.read(tasks[0].file)).toMatch(/add-login\/proposal\.md.*1\.2\.1 Empty ones/s);

  const before = snapshot(box.path("docs"));
  await box.ok("import", "--openspec", "add-login");
  expect(snapshot(box.path("docs"))).toEqual(before);
  box.write({ [LIST]: TASKS.replace("* [~] 2.10", "* [ ] 2.10 Add logging\n* [ ] 2.11") });
  const again = await box.json("import", "--openspec", "add-login");
  expect(again.tasks.slice(-2)).toMatchObject([
    { id: "add-login-2.10-2", title: "Add logging", state: "new", deps: ["add-login-2.9"] },
    { id: "add-login-2.10", state: "present" },
  ]);
  expect((await box.json("import", "--openspec", "add-logn")).problems[0].fix).toContain("add-login");
});
