//! The benchmarks of the release binary. Run them with `scripts/bench`, which lists the parts and options.

#![expect(clippy::unwrap_used, reason = "a failed benchmark has no figure to give")]

mod check;
mod features;
mod ghost;
mod growth;
mod hosted;
mod measure;
mod memory;
mod merge;
mod options;
mod plans;
mod store;
mod sync;
mod tasks;
mod team;
mod typist;

use measure::{BASELINES, heading, row};

const PARTS: &[(&str, fn())] = &[
    ("memory", memory::main),
    ("growth", growth::main),
    ("features", features::main),
    ("merge", merge::main),
    ("sync", sync::main),
    ("hosted", hosted::main),
    ("store", store::main),
    ("tasks", tasks::main),
    ("check", check::main),
    ("ghost", ghost::main),
    ("team", team::main),
];

fn main() {
    println!();
    heading(&["Baseline", "p50 ms"]);
    row("An empty Rust program", &[BASELINES.empty_program]);
    row("One synced SQLite commit", &[BASELINES.commit]);
    for (name, part) in PARTS.iter().filter(|(name, _)| options::has(name)) {
        println!("\n## {name}\n");
        part();
    }
}
