import { copyFileSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import loader from "./loader.cjs";

/** Larger chunks are libraries of commands that run for long, and most of their code never runs. */
const LARGEST_CHUNK = 200_000;

/** Puts the loader into the built folder, with bytecode for each chunk. */
export function addLoader(dist) {
  for (const name of readdirSync(dist).filter((file) => file.endsWith(".cjs"))) {
    if (statSync(join(dist, name)).size > LARGEST_CHUNK) continue;
    // Every function is compiled now, and the flag is put back because the bytecode records the flags in force.
    setFlagsFromString("--no-lazy");
    const script = loader.compile(join(dist, name));
    setFlagsFromString("--lazy");
    const file = loader.bytecodeFile(dist, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, script.createCachedData());
  }
  copyFileSync(join(import.meta.dirname, "loader.cjs"), join(dist, "cli.cjs"));
}
