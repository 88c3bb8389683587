import type { Folder, Toolchain } from "./toolchain.ts";

const PACKAGE_FILES = ["pyproject.toml", "setup.py", "setup.cfg"];
const SETTINGS_FILES = [...PACKAGE_FILES, "pytest.ini", "tox.ini"];
const REQUIREMENTS = /^(requirements([-_.](dev|tests?))?|(dev|test)[-_]requirements)\.txt$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;

/** The arguments after `python -m`. */
function testRunner(folder: Folder, manifests: string[]): string | undefined {
  const tests = folder.files.filter((file) => TEST_FILE.test(file));
  const named = folder.has("pytest.ini") || manifests.some((file) => folder.read(file).includes("pytest"));
  if (named) return "pytest";
  if (tests.length === 0) return undefined;
  if (folder.has("manage.py")) return "manage test";
  const plain = (text: string): boolean => text.includes("unittest") && !/^(import pytest|def test)/m.test(text);
  if (!tests.map(folder.read).every(plain)) return "pytest";
  const top = ["tests", "test"].find((name) => tests.every((file) => file.startsWith(`${name}/`)));
  return top && !folder.has(`${top}/__init__.py`) ? `unittest discover -s ${top}` : "unittest discover";
}

/** What pip must install. A virtual environment of the checkout's own keeps the owner's editable install out of it. */
function pipTargets(folder: Folder, requirements: string[]): string[] {
  const declared = PACKAGE_FILES.map(folder.read).join("\n");
  const extra = /^\[project\.optional-dependencies\][^\n]*\n(?:(?!\[)[^\n]*\n)*?(tests?|dev)\s*=/m.exec(declared)?.[1];
  const depends = extra !== undefined || /(^dependencies|install_requires)\s*=(?!\s*\[\s*\])/m.test(declared);
  return [...requirements.map((file) => `-r ${file}`), ...(depends ? [extra ? `-e '.[${extra}]'` : "-e ."] : [])];
}

/** In a shell with an active environment, Poetry would install into that one and test the owner's own files. */
const POETRY = "env -u VIRTUAL_ENV poetry";

/** Poetry fails on a project that it cannot find a package for, which is how `poetry init` leaves an application. */
function hasPackage(folder: Folder): boolean {
  const settings = folder.read("pyproject.toml");
  const tables = settings.split(/^(?=\[)/m).filter((table) => /^\[(project|tool\.poetry)\]/.test(table));
  const name = /^name\s*=\s*["']([\w.-]+)/m.exec(tables.join(""))?.[1];
  if (!name || /^(packages\s*=|\[\[tool\.poetry\.packages)/m.test(settings)) return true;
  const module = new RegExp(`^(src/)?${name.replace(/[-_.]+/g, "[_/]")}(/|\\.py$)`, "i");
  return folder.files.some((file) => module.test(file));
}

/** The environment is in the checkout, so that a package which a task stops declaring is gone at the next review. */
function poetrySetup(folder: Folder, runner: string | undefined): string {
  const locked = folder.has("poetry.lock");
  const declared = (locked ? /^name = "pytest"/m : /(^|["'])pytest\b/m).test(
    folder.read(locked ? "poetry.lock" : "pyproject.toml"),
  );
  return [
    `POETRY_VIRTUALENVS_IN_PROJECT=true ${POETRY} install --all-extras${hasPackage(folder) ? "" : " --no-root"}`,
    ...(locked ? [] : ["git clean -fq poetry.lock"]),
    ...(runner === "pytest" && !declared ? [`${POETRY} run pip install -q pytest`] : []),
  ].join(" && ");
}

export function detectPython(folder: Folder): Toolchain | undefined {
  const requirements = folder.files.filter((file) => REQUIREMENTS.test(file));
  const manifests = [...SETTINGS_FILES.filter(folder.has), ...requirements];
  if (manifests.length === 0 && !folder.files.some((file) => /^(tests?\/)?test_\w+\.py$/.test(file))) return undefined;
  const runner = testRunner(folder, manifests);
  const gates = (python: string): string[] => (runner ? [`${python} -m ${runner}`] : []);

  // These two also install the project itself, which may build, so they get no inputs.
  if (folder.has("uv.lock")) {
    const python =
      runner === "pytest" && !folder.read("uv.lock").includes('"pytest"') ? "--with pytest python" : "python";
    const setup = { run: "uv sync --locked --all-extras" };
    return { name: "uv", setup, gates: gates(`uv run ${python}`), manifests: [...manifests, "uv.lock"] };
  }
  if (folder.has("poetry.lock") || folder.read("pyproject.toml").includes("[tool.poetry")) {
    return {
      name: "poetry",
      setup: { run: poetrySetup(folder, runner) },
      gates: gates(`${POETRY} run python`),
      manifests,
    };
  }

  const path = folder.files.some((file) => /^src\/.*\.py$/.test(file)) ? "PYTHONPATH=src " : "";
  const targets = pipTargets(folder, requirements);
  if (targets.length === 0) return { name: "python", gates: gates(`${path}python3`), manifests };
  const install = [".venv/bin/pip install -q", ...targets, ...(runner === "pytest" ? ["pytest"] : [])].join(" ");
  const readsMore = /^\s*(-[erc]\b|--(editable|requirement|constraint)|\.|\S+ @ file:)/m;
  const pure = !install.includes(" -e ") && !requirements.some((file) => readsMore.test(folder.read(file)));
  return {
    name: "pip",
    setup: {
      run: `python3 -m venv .venv && echo '*' > .venv/.gitignore && ${install}`,
      inputs: pure ? [...requirements, ".python-version"] : undefined,
    },
    gates: gates(`${path}.venv/bin/python`),
    manifests,
  };
}
