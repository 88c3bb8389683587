import { expect, test } from "vitest";
import { detectCommands, folderOf } from "../src/features/setup/detect/commands.ts";
import { sandbox } from "./support/sandbox.ts";

const manifest = (scripts: object, more: object = {}) => JSON.stringify({ scripts, ...more });
const tested = manifest({ test: "vitest" });
const POETRY = "env -u VIRTUAL_ENV poetry";
const VENV = "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -q";

function detect(files: Record<string, string>) {
  const box = sandbox();
  box.write(files);
  return detectCommands(box.root, folderOf(box.root, Object.keys(files)));
}

test.each<[string, Record<string, string>, string | undefined, string[]]>([
  ["npm", { "package.json": tested, "package-lock.json": "{}" }, "npm ci", ["npm test"]],
  ["npm with no lockfile", { "package.json": `\ufeff${tested}` }, "npm install --no-package-lock", ["npm test"]],
  ["pnpm", { "package.json": tested, "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", ["pnpm test"]],
  ["yarn 1", { "package.json": tested, "yarn.lock": "" }, "yarn install --frozen-lockfile", ["yarn test"]],
  ["yarn 4", { "package.json": tested, "yarn.lock": "", ".yarnrc.yml": "" }, "yarn install --immutable", ["yarn test"]],
  ["bun", { "package.json": tested, "bun.lock": "" }, "bun install --frozen-lockfile", ["bun run test"]],
  [
    "bun's own runner",
    { "package.json": "{}", "bun.lock": "", "a.test.ts": "" },
    "bun install --frozen-lockfile",
    ["bun test"],
  ],
  [
    "the declared manager over a stray lockfile",
    { "package.json": manifest({ test: "x" }, { packageManager: "npm@11" }), "yarn.lock": "", "package-lock.json": "" },
    "npm ci",
    ["npm test"],
  ],
  [
    "each check once, and none that rewrites files",
    {
      "package.json": manifest({ lint: "eslint . --fix", typecheck: "tsc", build: "x", test: "npm run build && jest" }),
      "package-lock.json": "",
    },
    "npm ci",
    ["npm run typecheck", "npm test"],
  ],
  [
    "npm's placeholder as no gate",
    { "package.json": manifest({ test: 'echo "Error: no test specified" && exit 1' }), "package-lock.json": "" },
    "npm ci",
    [],
  ],
  ["a broken package.json", { "package.json": "{", "package-lock.json": "" }, "npm ci", []],
  ["cargo", { "Cargo.toml": "[workspace]\n" }, undefined, ["cargo test --workspace"]],
  ["go", { "go.mod": "module x", Makefile: "test:\n" }, undefined, ["go vet ./...", "go test ./..."]],
  ["Python with a makefile", { "test_a.py": "def test_a(): pass", Makefile: "test:\n" }, undefined, ["make test"]],
  ["make", { Makefile: "test := 1\nall check: x\n" }, undefined, ["make check"]],
  [
    "uv",
    { "pyproject.toml": "[tool.pytest]", "uv.lock": 'name = "pytest"' },
    "uv sync --locked --all-extras",
    ["uv run python -m pytest"],
  ],
  [
    "poetry",
    {
      "pyproject.toml": '[project]\nname = "My-app"',
      "poetry.lock": 'name = "pytest"',
      "src/my_app/a.py": "",
      "tests/test_a.py": "",
    },
    `POETRY_VIRTUALENVS_IN_PROJECT=true ${POETRY} install --all-extras`,
    [`${POETRY} run python -m pytest`],
  ],
  [
    "poetry with no package, no lockfile and no pytest",
    { "pyproject.toml": '[tool.poetry]\nname = "app"', "tests/test_a.py": "def test_a(): pass" },
    expect.stringMatching(/--no-root && git clean -fq poetry.lock && .* pip install -q pytest$/),
    [`${POETRY} run python -m pytest`],
  ],
  [
    "pip",
    { "requirements.txt": "flask", "test_a.py": "def test_a(): pass" },
    `${VENV} -r requirements.txt pytest`,
    [".venv/bin/python -m pytest"],
  ],
  [
    "a Python package with a test extra",
    { "pyproject.toml": '[project.optional-dependencies]\ndocs = []\ntest = ["pytest"]\n' },
    `${VENV} -e '.[test]' pytest`,
    [".venv/bin/python -m pytest"],
  ],
  [
    "Python with no dependencies",
    { "pyproject.toml": "dependencies = []", "src/a.py": "", "tests/test_a.py": "import unittest" },
    undefined,
    ["PYTHONPATH=src python3 -m unittest discover -s tests"],
  ],
  [
    "parts in folders of their own",
    { "api/Cargo.toml": "", "web/package.json": tested, "web/package-lock.json": "", "examples/go.mod": "" },
    "(cd web && npm ci)",
    ["(cd api && cargo test)", "(cd web && npm test)"],
  ],
])("detects %s", (_name, files, setup, gates) => {
  const detected = detect(files);
  expect({ setup: detected.setup?.run, gates: detected.gates }).toEqual({ setup, gates });
});

test.each<[string, Record<string, string>, boolean]>([
  ["git hooks and patches", { "package.json": manifest({ prepare: "husky", postinstall: "patch-package" }) }, true],
  ["a prepare that builds", { "package.json": manifest({ prepare: "husky && tsc" }) }, false],
  ["a workspace that builds", { "package.json": tested, "p/a/package.json": manifest({ postinstall: "tsc" }) }, false],
  ["a native addon", { "package.json": tested, "binding.gyp": "" }, false],
  ["a local package", { "package.json": manifest({}, { dependencies: { a: "file:a.tgz" } }) }, false],
  ["plain requirements", { "requirements.txt": "flask\n" }, true],
  ["requirements that install the project", { "requirements.txt": "flask\n-e .\n" }, false],
])("keeps setup's result only for a pure install: %s", (_name, files, pure) => {
  expect(detect(files).setup?.inputs !== undefined).toBe(pure);
});

test("setup's inputs cover workspace manifests, lockfiles, patches and rc files, and no source", () => {
  const needed = [
    ".npmrc",
    "p/a/.npmrc",
    "p/a/package.json",
    "patches/x.patch",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
  ];
  const box = sandbox();
  const files = {
    ...Object.fromEntries([...needed, "p/a/index.js"].map((file) => [file, ""])),
    "package.json": tested,
  };
  box.commit(files);
  const inputs = detectCommands(box.root, folderOf(box.root, Object.keys(files))).setup?.inputs ?? [];
  const matched = box.git("ls-files", "--", ...inputs.map((glob) => `:(glob)${glob}`));
  expect(matched.split("\n")).toEqual([...needed, "package.json"].sort());
});
