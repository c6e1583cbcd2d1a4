#!/usr/bin/env node
// Runs the binary from the package for this platform, which npm installs as an optional dependency.

const { spawn } = require("node:child_process");

const platformPackage = `@planseat/cli-${process.platform}-${process.arch}`;

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`Error: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${platformPackage}/planseat${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `${platformPackage}, which holds the program, is not installed.\n` +
        "Install it beside this package. If there is none for this system, build Planseat with cargo.",
    );
  }
}

const binary = findBinary();
const words = process.argv.slice(2);
// With this the binary can tell that `planseat` on the path leads to itself.
const env = { ...process.env, PLANSEAT_LAUNCHER: __filename };
const child = spawn(binary, words, { env, stdio: "inherit" });

/** @type {NodeJS.Signals[]} */
const forwarded = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of forwarded) process.on(signal, () => child.kill(signal));

child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
