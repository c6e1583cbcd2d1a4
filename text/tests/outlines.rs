//! An outline that is brought up to date after edits is the one that a fresh parse gives.

use planseat_text::{Range, Unchanged, markdown::Outline};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use ropey::Rope;

const PIECES: [&str; 30] = [
    "\n# A\n",
    "\n## é `b`\n",
    "\n### [c]\n",
    "\n# A\n",
    "#",
    "# ",
    "\n",
    "\n",
    "\n\n",
    "\r",
    "word",
    "`",
    "```",
    "\n```\n",
    "~~~",
    "---",
    "---\n",
    "\n===\n",
    "...\n",
    "- ",
    "> ",
    "  ",
    "    ",
    "<!--",
    "-->",
    "<div>",
    "|a|\n|-|\n",
    "\n[c]: url\n",
    "[c",
    "\"",
];

fn pieces(most: usize) -> impl Strategy<Value = String> {
    vec(select(&PIECES[..]), 0..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_updated_outline_is_that_of_the_edited_text(
        text in pieces(24),
        edits in vec((any::<Index>(), 0..8usize, pieces(3)), 1..3),
    ) {
        let (mut rope, mut changes) = (Rope::from_str(&text), Vec::new());
        for (place, deleted, inserted) in edits {
            let from = place.index(rope.len_chars() + 1);
            let range = Range::new(from, rope.len_chars().min(from + deleted));
            changes.push(Unchanged::outside(range, rope.len_chars()));
            rope.remove(range.from..range.to);
            rope.insert(from, &inserted);
        }
        let unchanged = changes.iter().copied().fold(changes[0], Unchanged::and);
        prop_assert_eq!(Outline::of(&text).after_edits(&rope, unchanged), Outline::of(&rope.to_string()));
    }
}

#[test]
fn only_the_top_of_a_text_can_be_front_matter() {
    let outline = Outline::of("---\né: \n---\n# One\n\n---\n## Two\n\n---\n");
    let headings: Vec<_> = outline.headings.iter().map(|it| (it.title.as_str(), it.line.from)).collect();
    assert_eq!(headings, [("One", 12), ("Two", 23)]);
}
