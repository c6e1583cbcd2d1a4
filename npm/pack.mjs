// Lays out the folders of the release archive and of the npm packages. `scripts/release` runs it from the root.
//
// Usage: node npm/pack.mjs BINARY TARGET FOLDER      It prints the version.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** @type {Record<string, {os: string, cpu: string, libc?: string[]}>} */
const PLATFORMS = {
  "x86_64-unknown-linux-gnu": { os: "linux", cpu: "x64", libc: ["glibc"] },
  "aarch64-unknown-linux-gnu": { os: "linux", cpu: "arm64", libc: ["glibc"] },
  "x86_64-apple-darwin": { os: "darwin", cpu: "x64" },
  "aarch64-apple-darwin": { os: "darwin", cpu: "arm64" },
  "x86_64-pc-windows-msvc": { os: "win32", cpu: "x64" },
};

/** @typedef {{name: string, version: string, license: string, folder: string}} Library */
/** @typedef {Library & {description: string, manifest_path: string, source: string | null}} Crate */

const [binary, target, output] = process.argv.slice(2);
const platform = PLATFORMS[target ?? ""];
if (!binary || !target || !output || !platform) {
  throw new Error(`Give a binary, a folder and one of these targets: ${Object.keys(PLATFORMS).join(", ")}`);
}

/** @param {string[]} words @returns {string} */
const cargo = (words) =>
  execFileSync("cargo", [...words, "--locked"], { encoding: "utf8", maxBuffer: 1 << 28 });

/** @type {Crate[]} */
const crates = JSON.parse(cargo(["metadata", "--format-version=1", `--filter-platform=${target}`])).packages;
const own = crates.find((crate) => crate.name === "planseat");
if (!own) throw new Error("cargo does not know the planseat crate");
const { version, description, license } = own;

/** @returns {Library[]} */
function linkedCrates() {
  const tree = cargo([
    "tree",
    "-p",
    "planseat",
    "-e",
    "normal,no-proc-macro",
    "--prefix=none",
    `--target=${target}`,
  ]);
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  return crates
    .filter((crate) => crate.source && linked.has(`${crate.name} v${crate.version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** @returns {Library[]} */
function pageLibraries() {
  /** @type {Record<string, Library & {optional?: boolean}>} */
  const locked = JSON.parse(readFileSync("page/package-lock.json", "utf8")).packages;
  return Object.entries(locked)
    .filter(([path, library]) => path && !library.optional && existsSync(join("page", path)))
    .map(([path, library]) => ({
      ...library,
      name: path.replace(/.*node_modules\//, ""),
      folder: join("page", path),
    }));
}

/** Their licences ask that a copy goes with the binary. Libraries with the same text share one. @returns {string} */
function notices() {
  /** @type {Map<string, string[]>} */
  const users = new Map();
  for (const { name, version, license, folder } of [...linkedCrates(), ...pageLibraries()]) {
    const texts = readdirSync(folder, { withFileTypes: true })
      .filter((file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name))
      .map((file) => readFileSync(join(folder, file.name), "utf8").trim());
    for (const text of texts.length ? texts : [`Licence: ${license}`]) {
      users.set(text, [...(users.get(text) ?? []), `${name} ${version}`]);
    }
  }
  const sections = [...users].map(([text, names]) => `${"=".repeat(80)}\n${names.join(", ")}\n\n${text}\n`);
  return ["Planseat is built with these libraries.\n", ...sections].join("\n");
}

/** @param {string} name @param {Record<string, string>} copied @param {Record<string, string>} written */
const layOut = (name, copied, written) => {
  const folder = join(output, name);
  mkdirSync(folder, { recursive: true });
  for (const [to, from] of Object.entries(copied)) cpSync(from, join(folder, to), { recursive: true });
  for (const [to, text] of Object.entries(written)) writeFileSync(join(folder, to), text);
};

/** @param {object} fields @returns {Record<string, string>} */
const manifest = (fields) => ({
  "package.json": `${JSON.stringify({ version, license, ...fields }, null, 2)}\n`,
});
/** @param {{os: string, cpu: string}} platform @returns {string} */
const packageFor = ({ os, cpu }) => `@planseat/cli-${os}-${cpu}`;
/** @param {string[]} paths @returns {Record<string, string>} */
const inPlace = (paths) => Object.fromEntries(paths.map((path) => [path, path]));

const program = { [basename(binary)]: binary, LICENSE: "LICENSE" };
const manual = inPlace([
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  "LICENSE",
  "docs",
  "examples",
  "handle.example.json",
]);
const thirdParty = { "THIRD-PARTY-NOTICES.txt": notices() };

layOut(`planseat-${version}-${target}`, { ...program, ...manual }, thirdParty);
layOut("platform", program, {
  ...thirdParty,
  ...manifest({
    name: packageFor(platform),
    description: `The Planseat binary for ${target}`,
    os: [platform.os],
    cpu: [platform.cpu],
    libc: platform.libc,
    preferUnplugged: true,
  }),
});
layOut(
  "launcher",
  { "planseat.cjs": "npm/planseat.cjs", ...manual },
  manifest({
    name: "planseat",
    description,
    bin: { planseat: "planseat.cjs" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(Object.values(PLATFORMS).map((it) => [packageFor(it), version])),
  }),
);
console.log(version);
