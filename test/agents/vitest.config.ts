import { join } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: join(import.meta.dirname, "../.."),
  test: {
    include: ["test/agents/*.test.ts"],
    globalSetup: ["test/support/tools.ts"],
    // One real CLI at a time: the largest takes most of a gigabyte and a whole core to start.
    maxWorkers: 1,
    isolate: false,
    reporters: ["verbose"],
    testTimeout: 600_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: Number(process.env.AGENT_TEST_PATIENCE ?? 180) * 1000, interval: 250 } },
  },
});
