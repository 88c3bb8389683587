import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

/** Builds the browser app into dist/web, and gives the bundler's output. */
export async function buildWeb(root) {
  const [source, dist] = [join(root, "src/apps/web"), join(root, "dist/web")];
  const bundle = (input, output) =>
    build({
      cwd: source,
      input,
      platform: "browser",
      // The voice detector asks for it only under Node.
      external: ["module"],
      tsconfig: "tsconfig.json",
      // Spares reading the thousands of icons that are not used.
      experimental: { lazyBarrel: true },
      transform: { target: "es2022", define: { "process.env.NODE_ENV": '"production"' } },
      output: { dir: dist, format: "esm", minify: true, ...output },
    });
  const outputs = await Promise.all([
    // One file for the first load, however much of it the later parts share.
    bundle({ main: "main.tsx" }, { codeSplitting: { groups: [{ name: "page", tags: ["$initial"] }] } }),
    bundle({
      terminal: "terminal/main.ts",
      detector: "voice/detector.worker.ts",
      recorder: "voice/recorder.worklet.ts",
    }),
  ]);
  cpSync(join(source, "public"), dist, { recursive: true });
  cpSync(join(root, "node_modules/@echogarden/fvad-wasm/fvad.wasm"), join(dist, "fvad.wasm"));
  const styles = readdirSync(join(source, "styles")).sort();
  const sheets = {
    "main.css": styles.map((name) => join(source, "styles", name)),
    "terminal.css": [join(root, "node_modules/@xterm/xterm/css/xterm.css"), join(source, "terminal/terminal.css")],
  };
  for (const [name, files] of Object.entries(sheets)) {
    writeFileSync(join(dist, name), files.map((file) => readFileSync(file, "utf8")).join("\n"));
  }
  return { output: outputs.flatMap(({ output }) => output) };
}
