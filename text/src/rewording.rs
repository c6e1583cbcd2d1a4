//! What changed between two texts, word by word, as a reader would count it.

use crate::{
    Bytes, CodePoints,
    diff::{self, Hunk},
    markdown::Outline,
};

/// The changed words. A line break that only moved within a paragraph is no change.
pub fn reworded(old: &str, new: &str) -> Vec<Hunk> {
    let hunks = diff::hunks_in(old, new, &[Hunk { old: 0..old.len(), new: 0..new.len() }]);
    let outline = std::cell::LazyCell::new(|| Outline::of(new));
    let mut positions = CodePoints::new(new);
    let is_change = |hunk: &Hunk| match (gap(old, &hunk.old), gap(new, &hunk.new)) {
        (Some(was), Some(is)) => {
            let rewrapped = matches!([was, is].map(breaks), [Some(0), Some(1)] | [Some(1), Some(0)]);
            !rewrapped || outline.in_code(positions.at(hunk.new.start))
        }
        _ => true,
    };
    hunks.into_iter().filter(is_change).collect()
}

fn is_spacing(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | '>')
}

/// The whole run of spacing around a stretch that holds nothing else, and the text after it.
fn gap<'a>(text: &'a str, stretch: &Bytes) -> Option<(&'a str, &'a str)> {
    let start = text[..stretch.start].trim_end_matches(is_spacing).len();
    let rest = text[stretch.start..].trim_start_matches(is_spacing);
    let end = text.len() - rest.len();
    (end >= stretch.end).then(|| (&text[start..end], rest))
}

/// How many line breaks a gap between two words has. None if one of them begins a block.
fn breaks((gap, rest): (&str, &str)) -> Option<usize> {
    let marker = rest.split([' ', '\n']).next().unwrap_or_default();
    let is_list_item =
        matches!(marker.trim_start_matches(|c: char| c.is_ascii_digit()), "-" | "*" | "+" | "." | ")");
    let count = gap.matches('\n').count();
    let joins_words = !gap.is_empty() || rest.starts_with(diff::is_unspaced);
    (joins_words && (count == 0 || !(is_list_item || rest.is_empty() || marker.starts_with(['#', '|']))))
        .then_some(count)
}
