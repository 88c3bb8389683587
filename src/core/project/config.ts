import { join } from "node:path";
import { readUserFile } from "#system/files.ts";
import { inFile } from "#system/problems.ts";
import { type Cached, cachedByStat, readCache } from "#system/stat-cache.ts";
import type { Config } from "./config-schema.ts";
import { CONFIG_FILE } from "./ledger-paths.ts";

/** Cached, so that the usual command loads neither the YAML parser nor the schema. */
export async function loadConfig(root: string, stateDir: string, tolerateErrors = false): Promise<Config> {
  const file = join(root, CONFIG_FILE);
  const cacheFile = join(stateDir, "cache", "config.json");
  try {
    return await cachedByStat(file, cacheFile, async () => {
      const { parseConfig } = await import("./config-file.ts");
      return inFile(CONFIG_FILE, () => parseConfig(readUserFile(file, "config")));
    });
  } catch (error) {
    if (!tolerateErrors) throw error;
    return readCache<Cached<Config>>(cacheFile)?.[1] ?? (await import("./config-file.ts")).parseConfig("format: 1");
  }
}
