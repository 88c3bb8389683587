// Checks that a folder of src/ imports only from the folders below it. Usage: node scripts/check-imports.mjs [ROOT]
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { parseSync, Visitor } from "rolldown/utils";

/** Highest first. */
const LAYERS = [
  ...["web", "cli", "server", "hub", "agent"].map((name) => `apps/${name}`),
  ...["setup", "teamshare", "pulse", "schedule", "meeting"].map((name) => `features/${name}`),
  ...["overview", "landing", "review", "crew", "harness", "hooks", "mail", "ledger", "project"].map(
    (name) => `core/${name}`,
  ),
  "system",
];
const BROWSER = "apps/web";

const src = resolve(process.argv[2] ?? join(import.meta.dirname, ".."), "src");

const layerOf = (file) => LAYERS.find((layer) => file.startsWith(`${layer}/`));

/** Every module that a file names, whether by a declaration, `import()` or a type. */
function importsOf(file, text) {
  const found = [];
  const add = (source, typeOnly) => {
    const specifier = source?.value ?? source?.quasis?.[0].value.cooked;
    if (specifier) found.push({ specifier, typeOnly, line: text.slice(0, source.start).split("\n").length });
  };
  new Visitor({
    ImportDeclaration: (node) => add(node.source, node.importKind === "type"),
    ExportNamedDeclaration: (node) => add(node.source, node.exportKind === "type"),
    ExportAllDeclaration: (node) => add(node.source, node.exportKind === "type"),
    ImportExpression: (node) => add(node.source, false),
    TSImportType: (node) => add(node.source, true),
  }).visit(parseSync(file, text).program);
  return found;
}

function faultsOf(file) {
  const layer = layerOf(file);
  if (!layer) return [`src/${file}: its folder is not among the layers in scripts/check-imports.mjs`];
  return importsOf(file, readFileSync(join(src, file), "utf8")).flatMap(({ specifier, typeOnly, line }) => {
    if (!/^[.#]/.test(specifier)) return [];
    const target = layerOf(specifier[0] === "#" ? specifier.slice(1) : join(dirname(file), specifier));
    const place = `src/${file}:${line}`;
    if (!target || target === layer) return [];
    if (LAYERS.indexOf(target) < LAYERS.indexOf(layer))
      return [`${place}: ${layer} imports ${target}, which is above it`];
    return layer === BROWSER && !typeOnly ? [`${place}: ${BROWSER} may use only \`import type\` from ${target}`] : [];
  });
}

const files = readdirSync(src, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile() && /\.[cm]?[jt]sx?$/.test(entry.name))
  .map((entry) => relative(src, join(entry.parentPath, entry.name)));
const faults = files.flatMap(faultsOf);
if (faults.length > 0) {
  console.error(faults.join("\n"));
  process.exitCode = 1;
} else {
  console.log(`Imports point downward in ${files.length} files.`);
}
