import { pathMatcher } from "./globs.ts";

/** Tests, with their fixtures and snapshots. Adding one is harmless. */
const TESTS = [
  "**/{test,tests,Tests,*.Test,*.*Tests,__tests__,spec,e2e,testdata,fixtures,__fixtures__,__snapshots__,snapshots}/**",
  "**/*.{test,spec,test-d,cy}.*",
  "**/*.{snap,golden}",
  "**/{test_*,*_test,test,tests}.py",
  "**/*_{test,spec}.{go,rb,sh,js,mjs,ts}",
  "**/{test,tests}.{js,cjs,mjs,ts,sh}",
  "{,scripts/}{test[-_]*,*-test}.{js,cjs,mjs,ts,sh}",
  "**/src/{*Test,testFixtures}/**",
  "**/{*Tests.cs,*Test.php,test_*.rb,*_test.c,*_test.cc,*_test.cpp}",
  "**/*.{bats,feature}",
  "**/{tests,*_test,*_tests}.rs",
];

/** Files that steer a test runner or a checker. Even a new one can switch tests off. */
const RUNNER_CONFIG = [
  "**/{vitest,vite,jest,playwright,cypress,ava,karma,babel,eslint,oxlint}.{config,conf,workspace,setup}.*",
  "**/{setupTests,test-setup,tsconfig*,jsconfig,biome,deno,turbo,nx}.{js,cjs,mjs,ts,json,jsonc}",
  "**/.{mocharc,taprc,nycrc,c8rc,babelrc,swcrc,eslintrc,eslintignore,npmrc,yarnrc,pnpmfile,golangci}*",
  "**/{bunfig.toml,pnpm-workspace.yaml,node.config.json,.rspec,phpunit.xml,phpunit.xml.dist,phpunit.dist.xml}",
  "**/{junit-platform.properties,xunit.runner.json}",
  "**/{__mocks__,node_modules}/**",
  "**/{conftest,sitecustomize,usercustomize,noxfile}.py",
  "**/{,.}{pytest.ini,pytest.toml,tox.ini,coveragerc,mypy.ini,ruff.toml,flake8}",
  // Python looks in the current folder first, so these would stand in for the runner itself.
  "{,src/}{pytest,unittest}{.py,/**}",
  "**/.cargo/config{,.toml}",
  "**/{.config/nextest.toml,clippy.toml,go.work}",
];

export type Protection = "test" | "config";

/** Tells what a path is by its name alone. `protect` adds to the tests; a `!glob` in it takes paths out. */
export function protectionByName(protect: string[]): (path: string) => Protection | undefined {
  const exceptions = protect.filter((glob) => glob.startsWith("!"));
  const isConfig = pathMatcher([...RUNNER_CONFIG, ...exceptions]);
  const isTest = pathMatcher([...TESTS, ...protect]);
  return (path) => (isConfig(path) ? "config" : isTest(path) ? "test" : undefined);
}
