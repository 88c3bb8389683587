import { join } from "node:path";
import { defineConfig } from "vitest/config";

// These tests drive Chromium: the one on PATH, or the one that CHROMIUM names.
export default defineConfig({
  root: join(import.meta.dirname, "../.."),
  test: {
    include: ["test/web/**/*.test.ts"],
    globalSetup: ["test/support/tools.ts"],
    maxWorkers: 2,
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});
