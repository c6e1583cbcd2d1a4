import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  build: {
    // The CSP allows no data: fonts or scripts.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
  },
});
