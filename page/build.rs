//! Builds the page with npm into cargo's output folder. A packaged crate carries it ready-built.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

const SOURCES: [&str; 6] =
    ["src", "index.html", "package.json", "package-lock.json", "vite.config.ts", "vite.export.ts"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn main() -> ExitCode {
    match built_page() {
        Ok(folder) => {
            println!("cargo::rustc-env=PLANSEAT_PAGE={}", folder.display());
            ExitCode::SUCCESS
        }
        Err(problem) => {
            println!("cargo::error={problem}");
            ExitCode::FAILURE
        }
    }
}

fn built_page() -> Result<PathBuf, String> {
    let root = folder("CARGO_MANIFEST_DIR")?;
    if !root.join("package.json").exists() {
        let packaged = Some(root.join("dist")).filter(|built| built.exists());
        return packaged.ok_or_else(|| "run `npm run build` in page/ before `cargo package`".into());
    }
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    let modified = |path: &str| fs::metadata(root.join(path)).and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm(&root, &["ci", "--no-audit", "--no-fund"])?;
    }
    let built = folder("OUT_DIR")?.join("page");
    npm(&root, &["run", "build", "--", "--emptyOutDir", "--outDir", &built.to_string_lossy()])?;
    Ok(built)
}

fn folder(variable: &str) -> Result<PathBuf, String> {
    env::var_os(variable).map(PathBuf::from).ok_or_else(|| format!("cargo did not set {variable}"))
}

fn npm(root: &Path, arguments: &[&str]) -> Result<(), String> {
    let status = Command::new(NPM).args(arguments).current_dir(root).status().map_err(|error| {
        format!(
            "building Planseat's page needs Node.js 20.19 or newer with npm (https://nodejs.org): {error}"
        )
    })?;
    if status.success() {
        return Ok(());
    }
    Err(format!("`npm {}` failed; the page needs Node.js 20.19 or newer", arguments[0]))
}
