//! The command line, which `scripts/bench` describes.

use std::env;

/// Each value of `--name=VALUE`.
pub fn values(name: &str) -> Vec<String> {
    env::args().filter_map(|word| Some(word.strip_prefix(&format!("--{name}="))?.into())).collect()
}

pub fn has(word: &str) -> bool {
    env::args().skip(1).any(|given| given == word)
}

/// How many edits make a long history.
pub fn history() -> usize {
    let usual = if has("--quick") { 20_000 } else { 200_000 };
    values("history").pop().map_or(usual, |count| count.parse().expect("--history takes a number"))
}
