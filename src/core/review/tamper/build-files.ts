import { oneLine } from "#system/text.ts";

// A build file is free to change, but for the settings that decide which tests run and whether their failure counts.

interface BuildTool {
  files: RegExp;
  /** Comments, and what may be renamed. */
  inert: RegExp;
  /** Settings that take tests away when they are added. */
  off: (text: string) => string[];
  /** Settings that take tests away when they are removed. */
  on: (text: string) => string[];
}

/** What each pattern finds in the matches of the one before. */
function find(text: string, ...patterns: RegExp[]): string[] {
  return patterns.reduce((parts, pattern) => parts.flatMap((part) => part.match(pattern) ?? []), [text]);
}

const XML_COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const QUOTED = /"[^"\n]*"|'[^'\n]*'/g;

const MAVEN_TEST_PLUGIN = /<plugin>(?:(?!<\/?plugin>)[\s\S])*?maven-(?:surefire|failsafe)-plugin[\s\S]*?<\/plugin>/g;
const MAVEN_PROPERTY =
  /<(?:skip(?:Tests|ITs|Exec)|maven\.test\.(?:skip|\w+\.ignore)[\w.]*|testFailureIgnore|test|groups|excludedGroups|surefire\.(?:ex|in)cludes\w*|test(?:Ex|In)clude|testSourceDirectory)>(?!\s*false)[^<]*/g;

/** A line about a test task, with the block that it opens, which ends where the indentation comes back. */
const GRADLE_TEST_TASK =
  /^([ \t]*)(?:(?:tasks|withType|named|val)\b.*[tT]est\b|\w*[tT]est(?=\s*[.{]))(?:.*\{[ \t]*$[\s\S]*?^\1\}|.*)/gm;
const GRADLE_TASK_SETTING =
  /\b(?:(?:is|set)?[eE]nabled\W+false|onlyIf\b.*|dryRun\W+true|(?:set)?(?:[eE]x|[iI]n)cludes?\b(?!\W*(?:group|module)\b).*)/g;
const GRADLE_SETTING =
  /\b(?:(?:set)?[iI]gnoreFailures\b(?!\W*false)|(?:ex|in)clude(?:Test(?:sMatching)?|Tags|Categories|Groups|Engines)\b|excludedTaskNames|failOnNo\w+Tests\W+false).*/g;

const BUILD_TOOLS: BuildTool[] = [
  {
    files: /(^|\/)pom\.xml$/,
    inert: XML_COMMENT,
    off: (text) => [
      ...find(text, MAVEN_PROPERTY),
      ...find(
        text,
        MAVEN_TEST_PLUGIN,
        /<(?:skip|exclude|(?:ex|in)cludesFile)>(?!\s*false)[^<]*|<includes>|<phase>none/g,
      ),
    ],
    on: (text) => [
      ...find(text, /<module>[^<]*|junit-vintage-engine/g),
      ...find(text, MAVEN_TEST_PLUGIN, /<(?:include|goal)>[^<]*/g),
    ],
  },
  {
    files: /(^|\/)\.mvn\/(maven|jvm)\.config$/,
    inert: /^#.*/gm,
    off: (text) => find(text, /-D(?:skip|maven\.test\.|test|groups|excludedGroups|surefire\.)\S*|--fail-never|-fn\b/g),
    on: () => [],
  },
  {
    files: /\.gradle(\.kts)?$/,
    // Only after a space, because globs and addresses hold the same signs.
    inert: /(?<!\S)(?:\/\/.*|\/\*[\s\S]*?(?:\*\/|$))|\r/g,
    off: (text) => [...find(text, GRADLE_SETTING), ...find(text, GRADLE_TEST_TASK, GRADLE_TASK_SETTING)],
    on: (text) => [
      ...find(text, /\buse(?:JUnitPlatform|TestNG)\b|junit-vintage-engine/g),
      ...find(text, /^include\b(?:\s*\([^)]*|(?:.*,\s*\n)*.*)/gm, QUOTED),
    ],
  },
  {
    files: /(^|\/)CMakeLists\.txt$|\.cmake$/,
    inert: /#\[\[[\s\S]*?(?:\]\]|$)|#.*|\bNAME\s+\S+/g,
    off: (text) => [
      ...find(text, /\bset_(?:tests_properties\s*\(|property\s*\(\s*TEST\b)[^)]*/gi, /DISABLED|WILL_FAIL|SKIP_\w+/g),
      ...find(text, /\b(?:set\s*\(\s*(?:BUILD_TESTING\s+(?:OFF|FALSE|0)|CTEST_CUSTOM_TESTS_IGNORE[^)]*))/gi),
      ...find(text, /\bif\s*\(\s*(?:OFF|FALSE|0)\s*\)/gi),
    ],
    on: (text) => [
      ...find(text, /\b(?:add_test|\w+_(?:discover|add)_tests|enable_testing)\s*\([^)]*\)/gi),
      ...find(text, /\b(?:add_subdirectory|include)\s*\([^)]*test[^)]*\)|\boption\s*\(\s*\w*TEST[^)]*\bON\s*\)/gi),
    ],
  },
  {
    files: /\.([cf]sproj|props|targets|runsettings|slnx?)$/,
    inert: XML_COMMENT,
    off: (text) => find(text, /<IsTestProject>\s*false|<\w*TestCaseFilter>[^<]*|<Compile\s+Remove="[^"]*Test[^"]*"/gi),
    on: (text) => find(text, /Microsoft\.NET\.Test\.Sdk|[\w.]*Tests?\.[cf]sproj/g),
  },
  {
    files: /(^|\/)composer\.json$/,
    inert: /\r/g,
    off: () => [],
    on: (text) => find(text, /"tests?(?::[\w-]+)?"\s*:\s*(?:"(?:\\.|[^"\\])*"|\[[^\]]*\])/g),
  },
];

export function isBuildFile(path: string): boolean {
  return BUILD_TOOLS.some(({ files }) => files.test(path));
}

/** Whether it names the source files of tests, so that a new test cannot be taken out by itself. */
export function listsSources(path: string): boolean {
  return /(^|\/)(CMakeLists\.txt|meson\.build|BUILD(\.bazel)?)$/.test(path);
}

function settingsOf(path: string, text: string, kind: "on" | "off"): string[] {
  const tool = BUILD_TOOLS.find(({ files }) => files.test(path));
  return tool?.[kind](text.replace(tool.inert, "")) ?? [];
}

/** Gives the settings that the pool has no match for. Each in the pool matches once, whatever its spacing and quotes. */
function takingFrom(pool: string[]): (settings: string[]) => string[] {
  const bare = (setting: string): string => setting.replace(/[\s"'()]/g, "");
  const left = pool.map(bare);
  return (settings) =>
    settings.filter((setting) => {
      const at = left.indexOf(bare(setting));
      if (at >= 0) left.splice(at, 1);
      return at < 0;
    });
}

/** By path, how a change switches tests off. A test that is only declared in another file now is not lost. */
export function switchedOff(files: { path: string; oldText: string; newText: string }[]): Map<string, string[]> {
  const lost = takingFrom(files.flatMap(({ path, newText }) => settingsOf(path, newText, "on")));
  const found = files.map(({ path, oldText, newText }): [string, string[]] => {
    const gained = takingFrom(settingsOf(path, oldText, "off"));
    const ways = [
      ...gained(settingsOf(path, newText, "off")).map((setting) => `adds ${oneLine(setting, 60)}`),
      ...lost(settingsOf(path, oldText, "on")).map((setting) => `drops ${oneLine(setting, 60)}`),
    ];
    return [path, ways];
  });
  return new Map(found.filter(([, ways]) => ways.length > 0));
}
