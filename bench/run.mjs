// Usage: npm run bench -- [AREA…] [--runs N] [--sizes 100,1000] [--no-rivals]
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "rolldown";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: "string", default: "15" },
    sizes: { type: "string", default: "100,1000,10000" },
    "no-rivals": { type: "boolean", default: false },
  },
});
const known = readdirSync(join(import.meta.dirname, "areas")).map((file) => file.replace(/\.ts$/, ""));
const areas = positionals.length > 0 ? positionals : known;
const unknown = areas.filter((area) => !known.includes(area));
if (unknown.length > 0) {
  console.error(`There is no area ${unknown.join(", ")}. The areas are: ${known.join(", ")}.`);
  process.exit(2);
}

// Node 20 runs no TypeScript. The output lies as deep as test/support and areas/, so their relative paths still hold.
const dir = join(import.meta.dirname, ".build");
rmSync(dir, { recursive: true, force: true });
await build({
  cwd: import.meta.dirname,
  input: ["frame.ts", ...areas.map((area) => `areas/${area}.ts`)],
  platform: "node",
  checks: { ineffectiveDynamicImport: false },
  external: /^[^.#/\0](?!.*\.ts$)/,
  treeshake: { moduleSideEffects: "no-external" },
  output: { dir, format: "esm", entryFileNames: "[name].js" },
});

const { Bench } = await import(join(dir, "frame.js"));
const bench = new Bench({
  runs: Number(values.runs),
  sizes: values.sizes.split(",").map(Number),
  rivals: !values["no-rivals"],
});
for (const area of areas) await bench.area(area, (await import(join(dir, `${area}.js`))).default);
