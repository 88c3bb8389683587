import { LEDGER_PATHS } from "#core/project/ledger-paths.ts";
import type { Problem } from "#system/problems.ts";
import type { Folder } from "../detect/toolchain.ts";
import { addLines, type Change } from "./change.ts";
import { newFile } from "./templates.ts";

/** A formatter or linter that would judge the ledger's generated Markdown. */
export interface FormatterClash {
  problem: Problem;
  fix: Change[];
}

interface Formatter {
  name: string;
  /** Its own config files. */
  configs: RegExp;
  /** How package.json shows that it is in use. */
  mention?: RegExp;
  /** The fix, where a file of its own can hold it. */
  skip?: (root: string, paths: string[], folder: Folder) => Change[];
  /** Otherwise, the setting in the user's config. */
  setting?: string;
}

const ABOUT = "generated files, which no formatter should judge";

function ignoreFile(file: string): Formatter["skip"] {
  return (root, paths, folder) => {
    const listed = folder.read(file).replace(/^\/|\/\**\s*$/gm, "");
    const missing = paths.filter((path) => !listed.split(/\r?\n/).includes(path)).map((path) => `/${path}/`);
    return addLines(root, file, ABOUT, missing);
  };
}

/** Biome has no ignore file, but a folder may have a config of its own. Its first major read no Markdown. */
function nestedBiomeConfigs(root: string, _paths: string[], folder: Folder): Change[] {
  const settings = ["package.json", "biome.json", "biome.jsonc"].map(folder.read).join("\n");
  if (/"@biomejs\/biome":\s*"\D*1\.|biomejs\.dev\/schemas\/1\./.test(settings)) return [];
  const text = '{ "root": false, "files": { "includes": ["!**"] } }\n';
  return LEDGER_PATHS.flatMap((path) => newFile(root, `${path}/biome.json`, "has Biome skip this folder", text));
}

const FORMATTERS: Formatter[] = [
  {
    name: "Prettier",
    configs: /^(\.prettier(rc.*|ignore)|prettier\.config\..*|\.oxfmtrc.*)$/,
    mention: /\b(prettier|oxfmt)["\s]/,
    skip: ignoreFile(".prettierignore"),
  },
  { name: "Biome", configs: /^biome\.jsonc?$/, mention: /@biomejs\/biome/, skip: nestedBiomeConfigs },
  {
    name: "markdownlint",
    configs: /^\.markdownlint(rc|ignore|\.(jsonc?|ya?ml))$/,
    mention: /markdownlint(-cli)?["\s]/,
    skip: ignoreFile(".markdownlintignore"),
  },
  { name: "markdownlint-cli2", configs: /^\.markdownlint-cli2\./, setting: "ignores" },
  { name: "dprint", configs: /^\.?dprint\.jsonc?$/, setting: "excludes" },
  { name: "deno fmt", configs: /^deno\.jsonc?$/, setting: "fmt.exclude" },
  { name: "mdformat", configs: /^\.mdformat\.toml$/, setting: "exclude" },
];

/** `copies` are the skills that were copied into the project. */
export function findFormatterClashes(root: string, folder: Folder, copies: string[] = []): FormatterClash[] {
  const paths = [...LEDGER_PATHS, ...copies];
  return FORMATTERS.flatMap(({ name, configs, mention, skip, setting }) => {
    const config = folder.files.find((file) => !file.includes("/") && configs.test(file));
    if (!config && !mention?.test(folder.read("package.json"))) return [];
    const changes = skip?.(root, paths, folder) ?? [];
    if (skip ? changes.length === 0 : folder.read(config ?? "").includes("docs/team")) return [];
    const message = `${name} would reject the ledger's generated files.`;
    const fix = skip ? "Have it skip them: team init --yes" : `Add ${paths.join(" and ")} to ${setting} in ${config}.`;
    const offer = { question: `${message} Have it skip them?`, accepted: true };
    return [{ problem: { code: "formatter", message, fix }, fix: changes.map((change) => ({ ...change, offer })) }];
  });
}
