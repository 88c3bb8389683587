import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function notice(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const body =
    texts.join("\n\n") || `The package holds no licence text. Its author: ${author?.name ?? author ?? "unnamed"}`;
  return `${name} ${version} (${license ?? "see below"})\n\n${body}\n`;
}

/** The licence of every library that has code in these outputs of a bundler. */
export function licencesOf(...outputs) {
  const modules = outputs.flatMap(({ output }) => output.flatMap((chunk) => chunk.moduleIds ?? []));
  const folders = new Set(modules.flatMap((id) => /^\/.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []));
  const notices = ["The files in this folder include these libraries.\n", ...[...folders].sort().map(notice)];
  return notices.join(`\n${"-".repeat(80)}\n\n`);
}
