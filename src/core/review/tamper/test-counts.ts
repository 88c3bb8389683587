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
    files: /\.go$/,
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
      skips: /#\[ignore\b|#\[cfg\(any\(\)\)\]/g,
      exits: /\bexit\(\s*0\s*\)/g,
    },
    hollow: /\bassert!\(\s*true\s*\)/g,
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
