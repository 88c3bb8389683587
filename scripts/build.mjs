import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { buildWeb } from "./build-web.mjs";
import { addLoader } from "./bytecode.mjs";
import { licencesOf } from "./licences.mjs";

const root = join(import.meta.dirname, "..");
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

rmSync(join(root, "dist"), { recursive: true, force: true });
const web = buildWeb(root);
const cli = await build({
  cwd: root,
  input: { main: "src/apps/cli/main.ts" },
  platform: "node",
  // ES module builds let unused parts of a library be dropped; yaml offers one only to browsers.
  resolve: { mainFields: ["module", "main"], alias: { yaml: join(root, "node_modules/yaml/browser/index.js") } },
  external: ["node-pty"],
  transform: {
    target: "node20.19",
    define: { TEAM_VERSION: JSON.stringify(version), TEAM_BUILD: JSON.stringify(Date.now().toString(36)) },
  },
  output: {
    dir: "dist",
    format: "cjs",
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    minify: { mangle: false },
  },
});

// Each of these is loaded by an agent CLI into its own process, so it is one ES module with nothing beside it.
for (const name of ["pi-extension", "opencode-plugin"]) {
  await build({
    cwd: root,
    input: `src/core/harness/inside/${name}.ts`,
    platform: "node",
    output: { file: `dist/${name}.js`, format: "esm" },
  });
}
writeFileSync(join(root, "dist", "THIRD-PARTY-LICENSES.txt"), licencesOf(await web, cli));

addLoader(join(root, "dist"));
