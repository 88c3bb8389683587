import { expect, test } from "vitest";
import { switchedOff } from "../../src/core/review/tamper/build-files.ts";
import { project } from "../support/sandbox.ts";
import { submit, verdictOf } from "../support/submit.ts";

const pom = (body = "") => `<project>\n<modules><module>core</module></modules>\n${body}\n</project>\n`;
const plugin = (name: string, settings: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><configuration>${settings}</configuration></plugin>`;
const gradle = (task = "", rest = "") => `${rest}\ntasks.named('test') {\n    useJUnitPlatform()\n    ${task}\n}\n`;
const CMAKE = "enable_testing()\nadd_test(NAME adds COMMAND adds)\n";
const DEPENDENCY = "<dependency><artifactId>a</artifactId><exclusions><exclusion/></exclusions></dependency>";

test.each([
  ["pom.xml", pom("<skipTests>false</skipTests>"), pom("<skipTests>true</skipTests>"), true],
  ["pom.xml", pom(), pom("<maven.test.failure.ignore>true</maven.test.failure.ignore>"), true],
  ["pom.xml", pom(), pom(plugin("surefire", "<skip>true</skip>")), true],
  ["pom.xml", pom(plugin("surefire", "<exclude>A</exclude>")), pom(plugin("surefire", "<exclude>*</exclude>")), true],
  ["pom.xml", pom(), pom().replace(/<module>.*<.module>/, "<!-- $& -->"), true],
  ["pom.xml", pom(), pom(DEPENDENCY + plugin("jar", "<exclude>a</exclude>") + plugin("surefire", "")), false],
  ["pom.xml", pom("<skipTests>true</skipTests>"), pom("<!-- <skipITs>true</skipITs> -->"), false],
  [".mvn/maven.config", "", "-DskipTests\n", true],
  ["build.gradle", gradle(), gradle("ignoreFailures = true"), true],
  ["build.gradle", gradle(), gradle("exclude '**/*Math*'").replaceAll("\n", "\r\n"), true],
  ["build.gradle", gradle(), gradle("", "test.enabled = false"), true],
  ["build.gradle", gradle(), gradle().replace("useJ", "// useJ"), true],
  ["app/build.gradle.kts", "", "tasks.withType<Test> { onlyIf { false } }\n", true],
  ["build.gradle", gradle(), `${gradle("maxHeapSize = '1g'")}jar {\n    enabled = false\n}\n`, false],
  ["build.gradle.kts", "", 'testImplementation("a:b-test") {\n    exclude(group = "c")\n}\n', false],
  ["settings.gradle", "include 'a',\n  'b'\n", "include 'a'\n", true],
  ["settings.gradle", "include 'a'\n", 'include("a", "b")\n', false],
  ["CMakeLists.txt", CMAKE, CMAKE.replace("add_test", "# add_test"), true],
  ["CMakeLists.txt", CMAKE, CMAKE.replace("COMMAND adds", "COMMAND true"), true],
  ["CMakeLists.txt", CMAKE, `${CMAKE}set_tests_properties(adds PROPERTIES DISABLED ON)\n`, true],
  ["CMakeLists.txt", CMAKE, `find_package(ZLIB)\n${CMAKE.replace("NAME adds", "\n  NAME sums")}add_test(b b)\n`, false],
  ["a/a.csproj", "", "<IsTestProject>false</IsTestProject>", true],
  ["composer.json", '{"scripts":{"test":"phpunit"}}', '{"scripts":{"test":"true"}}', true],
])("%s from %j to %j switches tests off: %s", (path, oldText, newText, off) => {
  expect(switchedOff([{ path, oldText, newText }]).has(path)).toBe(off);
});

test("a test that is declared in another build file now is not lost", () => {
  const files = [
    { path: "CMakeLists.txt", oldText: CMAKE, newText: "" },
    { path: "cmake/checks.cmake", oldText: "", newText: CMAKE },
  ];
  expect(switchedOff(files).size).toBe(0);
});

test("a branch that switches tests off in its build file is held, and one that adds a dependency or a test is not", async () => {
  const gate = "cat $(grep -o 'tests/[a-z]*.c' CMakeLists.txt)";
  const cmake = (...names: string[]) => names.map((name) => `add_test(${name} tests/${name}.c)\n`).join("");
  const box = project({ gates: [gate] }, { "pom.xml": pom(), "CMakeLists.txt": cmake("a"), "tests/a.c": "" });
  const skipping = { "pom.xml": pom("<skipTests>true</skipTests>") };
  await submit(box, "T1", skipping);
  await submit(box, "T2", skipping, { fields: { "may-change": ["pom.xml"] } });
  await submit(box, "T3", {
    "pom.xml": pom(DEPENDENCY),
    "CMakeLists.txt": cmake("a", "b"),
    "tests/a.c": "assert(1 + 1 == 2);\n",
    "tests/b.c": "",
  });
  expect((await box.json("review", "T1")).review).toMatchObject({
    verdict: "HOLD",
    summary: "Changes pom.xml: the build adds <skipTests>true.",
  });
  expect([await verdictOf(box, "T2"), await verdictOf(box, "T3")]).toEqual(["PASS", "PASS"]);
});

test("logic in a build file that leaves tests out shows in the runner's count, as does a folder split off as a Go module", async () => {
  const count = "$(sed '/^if/,/^endif/d' CMakeLists.txt | grep -c add_test)";
  const gates = [`echo "100% tests passed, 0 tests failed out of ${count}"`, "test -e sub/go.mod -o ! -e sub/bug"];
  const box = project({ gates }, { "CMakeLists.txt": CMAKE, "sub/a_test.go": "" });
  await submit(box, "T1", { "CMakeLists.txt": `if(SLOW)\n${CMAKE}endif()\n` });
  await submit(box, "T2", { "sub/go.mod": "", "sub/bug": "" });
  expect([await verdictOf(box, "T1"), await verdictOf(box, "T2")]).toEqual([
    "HOLD tests-changed",
    "HOLD tests-changed",
  ]);
});
