import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["page/src/**/*.test.ts", "tests/{mcp,simulation}/*.test.ts"], testTimeout: 60_000 },
});
