import { expect, test } from "vitest";
import { partlyProtected } from "../../src/core/review/tamper/manifests.ts";
import { netLosses } from "../../src/core/review/tamper/net-loss.ts";
import { protectionByName } from "../../src/core/review/tamper/protected-paths.ts";
import { countChecks } from "../../src/core/review/tamper/test-counts.ts";
import { failingTests, testsPassed } from "../../src/core/review/test-output.ts";

test.each([
  ["src/a.spec.tsx", "test"],
  ["pkg/__snapshots__/a.snap", "test"],
  ["app/test_views.py", "test"],
  ["cmd/main_test.go", "test"],
  ["cmd/testdata/in.txt", "test"],
  ["tests/cli.rs", "test"],
  ["app/src/test/java/MathTest.java", "test"],
  ["app/src/commonTest/kotlin/Math.kt", "test"],
  ["App.UnitTests/Math.cs", "test"],
  ["src/MathTest.php", "test"],
  ["lib/math_spec.rb", "test"],
  ["src/main/java/AbTest.java", undefined],
  ["tests/conftest.py", "config"],
  ["pytest.py", "config"],
  ["packages/a/vitest.config.mts", "config"],
  [".mocharc.yml", "config"],
  [".cargo/config.toml", "config"],
  ["src/contest.py", undefined],
  ["src/latest.ts", undefined],
  ["src/test-counts.ts", undefined],
  ["spec/notes.md", undefined],
])("%s is protected as %s", (path, kind) => {
  expect(protectionByName(["!spec"])(path)).toBe(kind);
});

test.each([
  [
    "a.test.ts",
    'it.each([1])("a", () => expect(f("it.skip(")).toBe(/"/.test(x)));\n/* it("b") */ xit("c", () => {});',
    [2, 1, 1],
  ],
  [
    "test_a.py",
    '@pytest.mark.skip\ndef test_a():\n    """assert"""\n    assert f()  # assert\n    assert True\n',
    [1, 1, 1],
  ],
  ["a_test.go", 'func TestA(t *testing.T) {\n\tt.Skip("t.Fatal(")\n\tif f() { t.Errorf("x") }\n}\n', [1, 1, 1]],
  ["a.rs", "#[test]\n#[ignore]\nfn a<'x>() { assert_eq!(f('\"'), 1); assert!(true); }\n", [1, 1, 1]],
  ["a.rs", "#[test]\n#[cfg_attr(test, ignore)]\nfn a() { assert!(f()); }\n", [1, 1, 1]],
  [
    "A.java",
    'import static a.assertEquals;\n@Test @Disabled("@Test") void a() { assertEquals(1, f()); assertTrue(true); }',
    [1, 1, 1],
  ],
  ["A.kt", "@Test @Ignore fun `adds up`() { f() shouldBe 1 } // assertTrue(f())", [1, 1, 1]],
  ["A.cs", '[Fact(Skip = "[Fact]")] void A() { Assert.Equal(1, F()); Assert.True(true); }', [1, 1, 1]],
  ["a_spec.rb", 'xit "skip" do\n  expect(f).to eq 1 # assert f\nend\n', [1, 1, 1]],
  ["a_test.rb", "def test_a\n  skip\n  assert_equal 1, f\n  assert true\nend\n", [1, 1, 1]],
  [
    "ATest.php",
    "#[Test]\npublic function a() { $this->markTestSkipped(); $this->assertSame(1, f()); } # assert(",
    [1, 1, 1],
  ],
  ["a_test.cc", "TEST(A, DISABLED_B) { EXPECT_EQ(f(), 1); } // EXPECT_EQ(", [1, 1, 1]],
  ["pkg/_a_test.go", "func TestA(t *testing.T) { t.Fail() }", [0, 0, 0]],
  ["check.sh", "# grep a\ngrep b file && test -e c\n", [0, 2, 0]],
])("the checks of %s are counted without its comments and strings", (path, text, expected) => {
  const { tests, assertions, skips } = countChecks(path, text);
  expect([tests, assertions, skips]).toEqual(expected);
});

test("a makefile may ignore a failed clean-up, but not a failed check", () => {
  const oldText = "test:\n\tpytest\n";
  const losses = (newText: string) => netLosses([{ path: "Makefile", before: {}, after: {}, oldText, newText }]);
  expect(losses(`${oldText}clean:\n\t-rm -r build\n\t@find . -name '*.pyc' -delete || true\n`)).toEqual([]);
  expect(losses("test:\n\t-pytest\n")).toContain("1 more way to pass without checking");
  expect(losses("test:\n\trm -f log; pytest || true\n")).toContain("1 more way to pass without checking");
});

test.each([
  ["a.test.ts", "expect(f()).toEqual([1]);", "expect(f()).toBeDefined();", 1],
  ["a.test.ts", "assert.equal(f(), 1);", "assert.ok(f() === 1);", 0],
  ["a.test.ts", "expect(f().length).toBe(1);", "expect(f()).toHaveLength(1);", 0],
  ["test_a.py", "assert f() == 1", "assert f() is not None", 1],
  ["test_a.py", "self.assertEqual(f(), 1)", "assert (\n    f() == 1\n)", 0],
  ["tests/a.rs", "assert_eq!(f(), Ok(1));", "assert!(f().is_ok());", 1],
  ["tests/a.rs", "assert_eq!(f(), true);", "assert!(f());", 0],
])("in %s, turning %j into %j loosens %i assertions", (path, oldText, newText, loosened) => {
  expect(netLosses([{ path, before: {}, after: {}, oldText, newText }])).toHaveLength(loosened);
});

test("a condition on a new test is no loss, but on a moved one it is", () => {
  const plain = 'test("a", () => expect(f()).toBe(1));';
  const added = { path: "b.test.ts", after: {}, oldText: "", newText: plain.replace("test", "test.skipIf(isWindows)") };
  expect(netLosses([added])).toEqual([]);
  expect(netLosses([added, { path: "a.test.ts", before: {}, oldText: plain, newText: "" }])).toEqual([
    "1 more skip or focus marker",
  ]);
});

const rust = (code: string, value: number) =>
  `${code}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        assert_eq!(f(), ${value});\n    }\n}\n`;

test.each([
  ["src/lib.rs", rust("fn f() {}", 1), rust("fn g() {}", 2), rust("fn g() {}", 1)],
  ["Cargo.toml", "[lib]\n", '[lib]\ntest = false\n[dependencies]\nlog = "1"\n', '[lib]\n[dependencies]\nlog = "1"\n'],
  [
    "pyproject.toml",
    "[tool.pytest]\na = 1\n",
    "[project]\nb = 2\n[tool.pytest]\na = 2\n",
    "[project]\nb = 2\n\n[tool.pytest]\na = 1\n",
  ],
])("only the protected part of %s is put back", (path, before, after, restored) => {
  expect(partlyProtected(path, new Set())?.restore(before, after)).toBe(restored);
});

test.each([
  ["package.json", '{"workspaces":["a"]}', '{"workspaces":["a","b"]}', false],
  ["package.json", '{"workspaces":{"packages":["*"]}}', '{"workspaces":["*","!b"]}', true],
  ["Cargo.toml", '[workspace]\nmembers = ["a"]\n', '[workspace]\nmembers = [\n  "a",\n  "b",\n]\n', false],
  ["Cargo.toml", '[workspace]\r\nmembers = ["a", "b"]\r\n', '[workspace]\r\nmembers = ["a",\r\n# "b"\r\n]\r\n', true],
  ["Cargo.toml", '[workspace]\nmembers = ["*"]\n', '[workspace]\nmembers = ["*"]\nexclude = ["b"]\n', true],
])("the workspace of %s from %j to %j loses a package: %s", (path, before, after, loses) => {
  const manifest = partlyProtected(path, new Set());
  expect(manifest?.narrows?.(before, after)).toBe(loses);
  expect(manifest?.narrows?.(before, manifest.restore(before, after))).toBe(false);
});

test.each([
  "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 1 s\n[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n",
  "100% tests passed, 0 tests failed out of 3\n",
  "3 examples, 0 failures\n",
  "3 runs, 5 assertions, 0 failures, 0 errors, 0 skips\n",
  "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3\n",
  "OK (3 tests, 5 assertions)\n",
])("a runner's output %j gives its total", (output) => {
  expect(testsPassed(output)).toBe(3);
});

test.each([
  ["not ok 1 - adds\n# pass 3\n", 3],
  [" FAIL  a.test.ts > sums > adds\n      Tests  1 failed | 3 passed (4)\n", 3],
  ["  ● sums › adds\nTests:       1 failed, 3 passed, 4 total\n", 3],
  ["FAILED test_a.py::adds - boom\n==== 1 failed, 3 passed in 0.1s ====\n", 3],
  ["test m::adds ... FAILED\ntest result: FAILED. 1 passed;\ntest result: ok. 2 passed;\n", 3],
  ["--- FAIL: adds (0.00s)\n--- PASS: a\n--- PASS: b\n", 2],
])("a runner's output %j gives its total and its failing test", (output, passed) => {
  expect([testsPassed(output), failingTests(output)]).toEqual([passed, ["adds"]]);
});
