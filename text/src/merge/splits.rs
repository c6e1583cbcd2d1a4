//! Paragraphs that one side split or joined, and that therefore have no one block to match.

use std::collections::HashSet;

use super::{
    blocks::{Block, Document, Kind},
    changed_lines, count, hunks, words,
};

/// A place is known by so many characters before it, and after it.
const CONTEXT: usize = 6;
const MOST_PLACES: usize = 32;

/// The merged text, if one side split a paragraph and nothing else changed. Words then suffice.
pub fn by_words(base: &str, current: &str, proposed: &str) -> Option<String> {
    let [old, ours, theirs] = changed_lines(base, current, proposed);
    let document = Document::parse(base);
    let holds = |block: &&Block| block.marker.start <= old.start && old.end <= block.body.end + 1;
    document.blocks[1..].iter().find(holds).filter(|block| block.kind == Kind::Paragraph)?;
    let (before, after) = (&current[ours.clone()], &proposed[theirs]);
    let is_split = |text: &str| Document::parse(text).blocks.len() > 2;
    if is_split(before) == is_split(after) {
        return None;
    }
    let merged = words::merge(Kind::Paragraph, &base[old], before, after, &mut { hunks::BUDGET });
    (merged.contests.is_empty() && is_split(&merged.text))
        .then(|| [&current[..ours.start], &merged.text, &current[ours.end..]].concat())
}

/// The three texts, with each side's splits and joins made in all of them. None if there is none to make.
pub fn shared(texts: [&str; 3]) -> Option<[String; 3]> {
    let [base, sides @ ..] = &texts.map(Document::parse);
    let mut shared = texts.map(String::from);
    for side in sides {
        let splits = breaks(side, base).into_iter().map(|[apart, together]| [together, apart]);
        for [old, new] in splits.chain(breaks(base, side)) {
            let counts = |text: &String| [&old, &new].map(|part| count(text, part));
            if shared.iter().all(|text| matches!(counts(text), [1, 0] | [0, 1])) {
                shared = shared.map(|text| text.replacen(&old, &new, 1));
            }
        }
    }
    (shared != texts).then_some(shared)
}

/// Where two paragraphs of one text are one in the other: the characters around that place in each.
fn breaks(apart: &Document, together: &Document) -> Vec<[String; 2]> {
    let known: HashSet<u64> = together.blocks.iter().map(|block| block.key).collect();
    let is_candidate = |second: &usize| {
        let pair = &apart.blocks[second - 1..=*second];
        pair.iter().all(|block| block.kind == Kind::Paragraph)
            && pair.iter().any(|it| !known.contains(&it.key))
    };
    let forms = |second: usize| {
        let (above, below) = (apart.body(second - 1), apart.body(second));
        let end = &above[above.char_indices().nth_back(CONTEXT - 1)?.0..];
        let start = &below[..below.char_indices().nth(CONTEXT)?.0];
        let mut joined = [" ", "\n", ""].map(|space| [end, space, start].concat()).into_iter();
        let joined = joined.find(|it| count(together.text, it) == 1)?;
        Some([[end, apart.gap_after(second - 1), apart.marker(second), start].concat(), joined])
    };
    (2..apart.blocks.len()).filter(is_candidate).take(MOST_PLACES).filter_map(forms).collect()
}
