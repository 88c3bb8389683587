import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";

/** Every file and link below a folder, to prove that a command changed nothing. */
export function snapshot(folder: string, root = folder): Record<string, string> {
  const entries = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return Object.entries(snapshot(path, root));
    return [[relative(root, path), entry.isSymbolicLink() ? `→ ${readlinkSync(path)}` : readFileSync(path, "latin1")]];
  });
  return Object.fromEntries(entries);
}
