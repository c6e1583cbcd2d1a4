import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/agents/*.test.ts"],
    testTimeout: 240_000,
    hookTimeout: 60_000,
    fileParallelism: false,
    expect: { poll: { timeout: 60_000, interval: 20 } },
  },
});
