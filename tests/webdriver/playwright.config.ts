import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "test-results",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  projects: [{ name: "firefox" }, { name: "webkit" }],
});
