//! Any text can be checked.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::TestRunner};

use crate::{placed::assert_placed, tree::Tree};

const PIECES: &str = "`¦`¦ ¦ ¦\n¦\n\n¦\r\n¦\t¦src/¦main.rs¦`src/main.rs`¦`run()`¦run¦mian.rs¦:¦::¦#¦L¦1¦99999999999999999999¦-¦–¦(¦)¦\
    [¦]¦](¦![¦{¦}¦,¦*¦**¦_¦__¦~~¦~¦\\¦/¦../¦.¦...¦@¦%¦%ff¦&amp;¦|¦|-|\n¦- ¦> ¦# ¦```¦<a>¦ in ¦line ¦Create ¦Modify ¦ to ¦'s¦é¦😀¦修改¦\
    \0¦C:\\¦file:///¦→";

#[test]
fn each_reference_is_the_text_at_its_range() {
    let tree = Tree::new(&[("src/main.rs", "\n\n\n\n\n\nfn run() {}\n")]);
    let (listing, pieces) = (tree.listing(), select(PIECES.split('¦').collect::<Vec<_>>()));
    let outcome = TestRunner::new(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })
        .run(&vec(vec(pieces, 0..40), 20), |texts| {
            for text in texts {
                assert_placed(&text.concat(), &listing);
            }
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn reading_stops_at_a_hundred_thousand_references() {
    let tree = Tree::new(&[("a.rs", "")]);
    assert_eq!(assert_placed(&"`a.rs` ".repeat(100_100), &tree.listing()), 100_000);
}
