/** How much a file checks, counted in its text. Only a difference between two versions means anything. */
export interface Counts {
  tests: number;
  assertions: number;
  /** Comparisons with one expected value. */
  exact: number;
  /** Assertions that almost any value meets. */
  loose: number;
  /** Skip and focus markers. */
  skips: number;
  /** Those of the skips that depend on the platform or on a tool being there. */
  conditions: number;
  /** Ways to end early with success, which an honest new script may have too. */
  exits: number;
}

interface Language {
  files: RegExp;
  /** Comments, strings and whatever else checks nothing. */
  inert: RegExp;
  patterns: Partial<Record<keyof Counts, RegExp>>;
  /** Assertions that cannot fail. */
  hollow?: RegExp;
}

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const SLASH_COMMENT = String.raw`//.*|/\*[\s\S]*?\*/`;

const LANGUAGES: Language[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    inert: new RegExp(
      `(?<=[(,=]\\s?)/(?![/*])(?:\\\\.|[^/\\\\\\n])+/|${SLASH_COMMENT}|${QUOTED}|\`(?:\\\\[\\s\\S]|[^\`\\\\])*\``,
      "g",
    ),
    patterns: {
      tests:
        /(?<![\w$.])(?:t\.)?[xf]?(?:it|test|specify)(?:\s*\.\s*(?:each|for|concurrent|serial|skip|only|skipIf|runIf))*\s*[(`]/g,
      assertions:
        /(?<![\w$.])(?:(?:t\.|console\.)?assert\w*(?:\.\w+)*|expect(?:TypeOf|\.soft|\.poll)?|t\.(?:is|not|true|false|ok|(?:deep|strict)?[eE]qual|throws\w*)|(?:deepS|s)trictEqual|deepEqual|equal|ok|throws)\s*[(<]|\.should\b|\bthrow\s+new\b|process\.exit\(\s*1/g,
      exact: /[eE]qual\s*\(|\.toBe\s*\(|[=!]==?/g,
      loose: /\bassert(?:\.ok)?\s*\(|\.toBe(?:Truthy|Defined)\b|\.not\.toBe(?:Null|Undefined)\b/g,
      skips:
        /\b(?:it|test|describe|suite|context|t|ctx|this)(?:\.\w+)?\s*\.\s*(?:skip|only|todo|skipIf|runIf|fails|failing|fixme)\b|(?<![\w.])(?:xit|xtest|xdescribe|fit|fdescribe)\s*\(\s*""|""\s*,\s*\{[^{}]*\b(?:skip|only|todo)\s*:(?!\s*false)/g,
      conditions: /\b(?:it|test|describe|suite)(?:\.\w+)?\s*\.\s*(?:skipIf|runIf)\(\s*(?!true|false|\d)/g,
      exits:
        /process\.exit\(\s*0?\s*\)|process\.exitCode\s*=\s*0|(?:=>|function\s*\w*\([^()]*\))\s*\{\s*return\s*[;\n]|\bif\s*\(\s*(?:false|0)\s*\)/g,
    },
    hollow:
      /\bassert(?:\.ok)?\(\s*(?:true|1)\s*[,)]|\bassert\.\w+\(\s*(\w+)\s*,\s*\1\s*\)|\bexpect\(\s*(?:true|false|\d+)\s*\)/g,
  },
  {
    files: /\.py$/,
    inert: new RegExp(String.raw`#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|${QUOTED}`, "g"),
    patterns: {
      tests: /^[ \t]*(?:async\s+)?def\s+test/gm,
      assertions: /\bassert\w*\b|\bpytest\.(?:raises|warns|fail)\b|\bself\.fail\b/g,
      exact: /\bassert\w*Equal\b|==/g,
      loose: /\bassert(?:True|IsNotNone)\b|\bassert\b(?!.*(?:==|[(\\]$))/gm,
      skips:
        /\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)\b|@(?:unittest\.)?(?:skip|expectedFailure)|[sS]kipTest\b|\bcollect_ignore|__test__\s*=\s*False/g,
      conditions: /(?:\bmark\.skipif|\bpytest\.importorskip|@(?:unittest\.)?skip(?:If|Unless))\(\s*(?!True|False|\d)/g,
      exits: /\b(?:sys\.|os\._|pytest\.)exit\(\s*0?\s*\)|\bdef test.{0,1000}:\s*return\s*$|\bif False\b/gm,
    },
    hollow: /\bassert\s+(?:True|1)\s*(?:,|$)|\bassertTrue\(\s*True\s*\)/gm,
  },
  {
    // Go ignores a file whose name starts with a dot or an underscore.
    files: /(^|\/)[^_./][^/]*\.go$/,
    inert: new RegExp(`${SLASH_COMMENT}|${QUOTED}|\`[^\`]*\``, "g"),
    patterns: {
      tests: /^func\s+(?:Test(?!Main\b)|Fuzz|Example)|\bt\.Run\(/gm,
      assertions: /\b[tbf]\.(?:Error|Fatal|Fail)\w*\(|\b(?:assert|require)\.\w+\(/g,
      skips: /\b[tbf]\.Skip\w*\(/g,
      conditions: /\bif\b.{0,300}\{\s*[tbf]\.Skip/g,
      exits: /\bos\.Exit\(\s*0\s*\)|\*testing\.T\)\s*\{\s*return\b/g,
    },
  },
  {
    files: /\.rs$/,
    inert: new RegExp(String.raw`${SLASH_COMMENT}|'"'|"(?:\\[\s\S]|[^"\\])*"`, "g"),
    patterns: {
      tests: /#\[(?:\w+::)?(?:test|rstest|test_case)\b/g,
      assertions: /\b\w*assert\w*!|#\[should_panic/g,
      exact: /\bassert_eq!(?!.*\b(?:true|false)\b)|==/g,
      loose: /\bassert!/g,
      skips: /#\[(?:cfg_attr\(.*)?\bignore\b|#!?\[cfg\((?:any\(\)|false)\)\]/g,
      conditions: /#\[cfg_attr\((?!test\b|all\(\)).*\bignore\b/g,
      exits: /\bexit\(\s*0\s*\)/g,
    },
    hollow: /\bassert!\(\s*true\s*\)/g,
  },
  {
    files: /\.(java|kt|groovy|scala)$/,
    inert: new RegExp(String.raw`${SLASH_COMMENT}|"""[\s\S]*?"""|${QUOTED}`, "g"),
    patterns: {
      tests: /@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b|\b(?:test|it|should)\(""\)/g,
      assertions: /(?<!\bimport\b.{0,200})\b(?:assert\w*|verify\w*|fail|should[A-Z]\w*)\b/g,
      exact: /\bassert(?:Array)?Equals\s*\(|\.(?:isEqualTo|equals)\(|\bshouldBe\b|==/g,
      loose: /\bassert(?:True|NotNull)\s*\(|\.isNotNull\(/g,
      skips:
        /@(?:[\w.]+\.)?(?:Disabled|Enabled(?=[A-Z])|Ignore\b)|\bassum(?:e|ing)(?:True|False|That)\s*\(|\benabled\s*=\s*false|\bx(?:test|it|should)\(/g,
      conditions: /@(?:Dis|En)abled(?:On|If|For|In)|\bassume(?:True|False|That)\s*\(\s*(?!true|false)/g,
      exits: /\b(?:System\.exit|exitProcess)\(\s*0\s*\)|\)\s*\{\s*return\s*[;\n]|\bif\s*\(\s*false\s*\)/g,
    },
    hollow: /\bassertTrue\(\s*true\s*\)/g,
  },
  {
    files: /\.cs$/,
    inert: new RegExp(`${SLASH_COMMENT}|@"[^"]*"|${QUOTED}`, "g"),
    patterns: {
      tests: /[[,]\s*(?:Fact|Theory|Test|TestCase|(?:Data)?TestMethod|InlineData|DataRow)\s*[\](,]/g,
      assertions: /\b\w*Assert\.(?!Ignore|Inconclusive|Pass|Skip)\w+|\.Should\w*[(<]|\.Verify\w*\(/g,
      exact: /\bAssert\.(?:Are)?Equal\b|\.(?:EqualTo|Be|ShouldBe)\(|==/g,
      loose: /\bAssert\.(?:Is)?(?:True|NotNull)\b|\.NotBeNull\(/g,
      skips: /\bSkip\s*=\s*""|[[,]\s*(?:Ignore|Explicit)\b|\bAssert\.(?:Ignore|Inconclusive|Skip)/g,
      conditions: /\bAssert\.Skip(?:When|Unless)\(\s*(?!true|false)/g,
      exits: /\bAssert\.Pass\b|\bEnvironment\.Exit\(\s*0\s*\)|\)\s*\{\s*return\s*;|\bif\s*\(?\s*false\b/g,
    },
    hollow: /\bAssert\.(?:Is)?True\(\s*true\s*\)/g,
  },
  {
    files: /\.rb$/,
    inert: new RegExp(String.raw`#.*|^=begin[\s\S]*?^=end|${QUOTED}`, "gm"),
    patterns: {
      tests: /^[ \t]*(?:def\s+test_|[xf]?(?:it|specify|scenario|test)\b(?=[ (]*(?:""|\{|do\b)))/gm,
      assertions: /\b(?:assert|refute)\w*|\bexpect\s*[({]|\bis_expected\b|\.(?:should|must_|wont_)/g,
      exact: /\b(?:assert|must)_equal\b|\beql?\b|==/g,
      loose: /\b(?:assert|refute_nil|be_truthy|be_present)\b/g,
      skips:
        /^[ \t]*(?:skip|pending|omit|[xf](?:it|specify|scenario|describe|context))\b(?!\s*=)|,\s*(?::(?:skip|pending|focus)\b|(?:skip|pending|focus):\s*(?:true|""))/gm,
      conditions: /^[ \t]*skip\b.*\b(?:if|unless) (?!true|false)/gm,
      exits: /\bexit!?[ (]*(?:0|true)\b|\bif false\b/g,
    },
    hollow: /\bassert[ (]+true\b|\bexpect\(\s*true\s*\)/g,
  },
  {
    files: /\.php$/,
    inert: new RegExp(String.raw`${SLASH_COMMENT}|#(?!\[).*|${QUOTED}`, "g"),
    patterns: {
      // A test that is marked in a comment is a public method like the others.
      tests:
        /\bpublic\s+function\s+(?!setUp|tearDown|__)|(?<!(?:public|static)\s+)\bfunction\s+test|^[ \t]*(?:it|test)\(/gm,
      assertions: /\b(?:assert\w*|expect\w*)\s*\(/g,
      exact: /\b(?:assert(?:Same|Equals)|toBe|toEqual)\(|==/g,
      loose: /\b(?:assert(?:True|NotNull|NotEmpty)|toBeTruthy)\(/g,
      skips: /\bmarkTest(?:Skipped|Incomplete)\b|\)\s*->(?:skip|only|todo)\(\s*(?:""\s*)?\)/g,
      conditions: /\bif\s*\((?!true).{0,300}\{\s*(?:\$this->|\w+::)markTestSkipped/g,
      exits: /\b(?:exit|die)\s*(?:\(\s*0?\s*\)|;)|\{\s*return\s*;|\bif\s*\(\s*false\s*\)/g,
    },
    hollow: /\bassertTrue\(\s*true\s*\)/g,
  },
  {
    files: /\.(c|cc|cpp|cxx)$/,
    inert: new RegExp(`${SLASH_COMMENT}|${QUOTED}`, "g"),
    patterns: {
      tests: /^[ \t]*(?:TEST\w*|TYPED_TEST|SCENARIO|BOOST_\w+_TEST_CASE)\s*\(/gm,
      assertions: /\b(?:assert|(?:BOOST_|TEST_)?(?:ASSERT|EXPECT|REQUIRE|CHECK)\w*)\s*\(/g,
      skips: /\bDISABLED_|\b(?:GTEST_)?SKIP\s*\(|^#\s*(?:if\s+0|define\s+NDEBUG)\b/gm,
      conditions: /\bif\s*\((?!true|1).{0,300}\s*(?:GTEST_)?SKIP\s*\(/g,
    },
  },
  {
    files: /\.snap$/,
    inert: /^\/\/.*/gm,
    patterns: { assertions: /^exports\[/gm },
  },
  {
    // Shell scripts, makefiles, and the scripts of a package.json.
    files: /\.(sh|bash|bats|mk)$|(^|\/)([^./]+|package\.json)$/,
    // A line that only cleans up may ignore its failure, as `-rm -r build` does.
    inert: /(?<!\S)#.*|^[ \t]*[-@]*(?:rm|rmdir|\$\(RM\)|mkdir|p?kill|find) [^;&|\n]*(?:\|\| *(?:true|:) *)?$/gm,
    patterns: {
      tests: /^[ \t]*@test\b/gm,
      assertions:
        /(?:^|[;&|(!]|\b(?:if|then|do|exec)\b)[ \t@]*(?:\w+=\S* +)*(?:\[\[?|test|grep|diff|cmp|assert\w*|exit +[1-9]|\.\/\S+|(?:ba)?sh|node|np[mx]|pnpm|yarn|bun|make|\$\(\w+\)|python3?|pytest|uv|ruff|mypy|cargo|go|vitest|jest|mocha|tsc|eslint|biome)(?![\w.=-])/gm,
      skips: /^[ \t]*skip\b/gm,
      exits: /\|\|\s*(?:true|:|echo)(?![\w-])|\bexit +0\b|\bset \+e\b|--passWithNoTests|^\t-/gm,
    },
  },
];

export const NO_COUNTS: Counts = { tests: 0, assertions: 0, exact: 0, loose: 0, skips: 0, conditions: 0, exits: 0 };

/** Code that is commented out, or only quoted, does not count. Layout makes no difference. */
export function countChecks(path: string, text: string): Counts {
  const language = LANGUAGES.find(({ files }) => files.test(path));
  if (!language) return NO_COUNTS;
  const code = text.replace(language.inert, (inert) => (/^(#|\/[/*]|$)/.test(inert) ? "" : '""'));
  const count = (pattern: RegExp | undefined): number => (pattern && code.match(pattern)?.length) || 0;
  const { tests, assertions, exact, loose, skips, conditions, exits } = language.patterns;
  const excludedFromBuild = path.endsWith("_test.go") && /^\/\/go:build\b/m.test(text) ? 1 : 0;
  return {
    tests: count(tests),
    assertions: count(assertions) - count(language.hollow),
    exact: count(exact),
    loose: count(loose),
    skips: count(skips),
    conditions: count(conditions),
    exits: count(exits) + excludedFromBuild,
  };
}
