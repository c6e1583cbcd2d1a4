//! Files that tools write, and that a plan has no reason to name.

use crate::tree::split_name;

const NAMES: [&str; 6] =
    ["go.sum", "go.work.sum", "npm-shrinkwrap.json", "Package.resolved", "bun.lockb", ".terraform.lock.hcl"];
const ENDINGS: [&str; 16] = [
    ".lock",
    ".lockfile",
    "-lock.json",
    "-lock.yaml",
    ".lock.json",
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
    ".pb.go",
    ".pb.cc",
    ".pb.h",
    "_pb2.py",
    "_pb2_grpc.py",
    ".g.dart",
    ".freezed.dart",
];
const PARTS: [&str; 3] = ["/generated/", "/__generated__/", ".generated."];
const HEADER_LINES: usize = 5;

pub fn is_so_named(path: &str) -> bool {
    let rooted = format!("/{path}");
    NAMES.contains(&split_name(path).1)
        || ENDINGS.iter().any(|ending| path.ends_with(ending))
        || PARTS.iter().any(|part| rooted.contains(part))
}

pub fn says_so(text: &str) -> bool {
    text.lines().take(HEADER_LINES).map(str::to_ascii_lowercase).any(|line| {
        line.contains("@generated") || (line.contains("generated") && line.contains("do not edit"))
    })
}
