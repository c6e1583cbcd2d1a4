import { defineConfig } from "@playwright/test";
import browserTests from "../playwright.config";

export default defineConfig({
  ...browserTests,
  testDir: ".",
  testMatch: ["page.ts", "work.ts"],
  outputDir: "../test-results",
  timeout: 900_000,
  expect: { timeout: 120_000 },
  reporter: "dot",
});
