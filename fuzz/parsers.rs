//! Feeds libFuzzer's inputs to the check that `PLANSEAT_PARSER` names. `scripts/fuzz` runs it.

#![no_main]
#![expect(dead_code, reason = "other tests use the rest of the table")]

#[path = "../plan/tests/rules/crew.rs"]
mod crew;
#[path = "../text/tests/merges/checked.rs"]
mod merges;
#[path = "../plan/tests/rules/parsers/mod.rs"]
mod parsers;
#[path = "../repo/tests/references/placed.rs"]
mod references;
#[path = "../plan/tests/rules/table.rs"]
mod table;
#[path = "../repo/tests/references/tree.rs"]
mod tree;

use std::sync::LazyLock;

static CHECK: LazyLock<parsers::Check> = LazyLock::new(|| {
    let wanted = std::env::var("PLANSEAT_PARSER").expect("PLANSEAT_PARSER is set");
    let others: [(&str, parsers::Check); 2] = [("merges", merges::check), ("references", references::check)];
    parsers::CHECKS
        .into_iter()
        .chain(others)
        .find(|(name, _)| *name == wanted)
        .expect("a parser has that name")
        .1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));
