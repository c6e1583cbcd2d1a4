import { defineConfig } from "rolldown";

// Plain JavaScript for plain Node, so that no loader counts towards a server's memory or CPU.
export default defineConfig({
  cwd: import.meta.dirname,
  input: ["./main.ts", "./servers/hocuspocus.ts", "./servers/relay.ts", "./servers/sharedb.ts"],
  platform: "node",
  external: /^[^./]/,
  output: { dir: "../../../node_modules/.cache/planseat-peers", cleanDir: true },
});
