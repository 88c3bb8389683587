import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/agents/**", "test/web/**", "test/package/**", "**/node_modules/**"],
    globalSetup: ["test/support/tools.ts"],
    // Tests mostly wait for child processes, so one more worker than cores keeps the cores busy.
    maxWorkers: 3,
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});
