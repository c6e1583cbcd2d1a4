//! What holds of the references of any text. `scripts/fuzz` searches for texts that fail.

use std::path::Path;

use planseat_repo::Listing;

use super::tree::Tree;

/// Each reference is the text at its range. Gives their number.
pub fn assert_placed(text: &str, listing: &Listing) -> usize {
    let characters: Vec<char> = text.chars().collect();
    let references = planseat_repo::check(text, listing, Some(Path::new("docs/plan.md")));
    assert!(references.is_sorted_by_key(|reference| reference.range.from));
    for reference in &references {
        assert_eq!(String::from_iter(&characters[reference.range.from..reference.range.to]), reference.text);
        assert_eq!(reference.cause.is_some(), reference.status.is_wrong(), "{reference:?}");
    }
    references.len()
}

pub fn check(input: &[u8]) {
    thread_local! {
        static TREE: (Listing, Tree) = {
            let source = "struct Job;\n\nimpl Job {\n    fn run() {}\n}\n";
            let tree = Tree::new(&[("src/main.rs", source), ("lib/main.rs", ""), ("docs/é 中.md", "# A\n")]);
            (tree.listing(), tree)
        };
    }
    TREE.with(|tree| assert_placed(&String::from_utf8_lossy(input), &tree.0));
}

#[test]
fn every_input_of_the_corpus_passes() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus/references")).unwrap() {
        check(&std::fs::read(file.unwrap().path()).unwrap());
    }
}
