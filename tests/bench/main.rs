//! The benchmarks of the release binary. Run them with `scripts/bench`, naming parts to run only those.

#![expect(clippy::unwrap_used, reason = "a failed benchmark has no figure to give")]

mod channel;
mod commands;
mod ghost;
mod measure;
mod tasks;
mod team;

const PARTS: &[(&str, fn())] = &[
    ("memory", channel::memory),
    ("team", team::main),
    ("verbs", commands::verbs),
    ("start", commands::start),
    ("apply", commands::apply),
    ("review", commands::review),
    ("tasks", tasks::main),
    ("ghost", ghost::main),
];

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    measure::baselines();
    for (name, part) in PARTS {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            part();
        }
    }
}
