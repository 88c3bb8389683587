import { join } from "node:path";
import { defineConfig } from "vitest/config";

// These tests install the package as users do, so they reach the npm registry.
export default defineConfig({
  root: join(import.meta.dirname, "../.."),
  test: {
    include: ["test/package/**/*.test.ts"],
    globalSetup: ["test/support/tools.ts"],
    maxWorkers: 1,
    testTimeout: 900_000,
    hookTimeout: 300_000,
  },
});
