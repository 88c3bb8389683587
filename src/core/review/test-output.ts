// What the common test runners print. None of it decides whether a gate passed: only its exit code does.

const PASSED = [
  /^[#ℹ] pass (\d+)$/gm, // node:test
  /^.{0,80}\bTests:? {2,}(?:\d+ \w+(?:,| \|) )*(\d+) passed/gm, // Vitest, Jest
  /^=* ?(?:\d+ \w+, )*(\d+) passed.* in [\d.]+s/gm, // pytest
  /^Ran (\d+) tests? in /gm, // unittest
  /^test result: \w+\. (\d+) passed/gm, // cargo
  /^ +(\d+) passing \(/gm, // Mocha
  /^ (\d+) pass$/gm, // Bun
  /^ *--- PASS: ()/gm, // go test -v
  /^(?:\[\w+\] )?Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: \d+$/gm, // Maven
  /^\d+% tests passed, \d+ tests failed out of (\d+)/gm, // CTest
  /^(\d+) (?:examples?, \d+ failures?|runs, \d+ assertions)/gm, // RSpec, Minitest
  /^\w+! +- Failed: +\d+, Passed: +(\d+)/gm, // dotnet test
  /^(?:OK \(|Tests: )(\d+)(?: tests?, \d+ assertions?\)|, Assertions)/gm, // PHPUnit
];

const FAILED = [
  /^ *not ok \d+ - (.+)$/gm,
  /^ *[✖✕×] (.+?)(?: \(?[\d.]+ ?m?s\)?)?$/gm,
  /^ *FAIL {1,2}\S+ > (?:.+ > )?(.+)$/gm,
  /^ +● (?:.+ › )?(.+)$/gm,
  /^FAILED \S+::(\w+)/gm,
  /^(?:FAIL|ERROR): (test\w*) \(/gm,
  /^test (?:\S+::)?(\w+) \.\.\. FAILED$/gm,
  /^ *--- FAIL: (\w+)/gm,
];

/** Undefined when no runner that we know reported a total. */
export function testsPassed(output: string): number | undefined {
  const totals = PASSED.flatMap((pattern) => [...output.matchAll(pattern)].map((match) => Number(match[1] || 1)));
  return totals.length > 0 ? totals.reduce((sum, total) => sum + total) : undefined;
}

export function failingTests(output: string): string[] {
  const names = FAILED.flatMap((pattern) => [...output.matchAll(pattern)].map((match) => match[1]?.trim() ?? ""));
  return [...new Set(names)].filter((name) => name !== "failing tests:" && name.length < 200).slice(0, 20);
}

/** The lines from where a runner first explains a failing test. Those that only tick one off in a list come last. */
export function firstFailure(output: string): string | undefined {
  const starts = [
    /^ *(?:not ok \d+ - |FAIL {1,2}\S+ > |● |--- FAIL: |(?:FAIL|ERROR): test|✖ failing tests:|---- \S+ stdout ----|_{3,} .+ _{3,})/m,
    ...FAILED,
  ];
  const at = starts.map((pattern) => output.search(pattern)).find((index) => index >= 0);
  return at === undefined
    ? undefined
    : output
        .slice(at, at + 3000)
        .split("\n")
        .slice(0, 20)
        .join("\n")
        .trimEnd();
}
