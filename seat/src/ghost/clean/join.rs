//! Spaces and punctuation where ghost text meets the plan.

use super::{body::Body, stop};
use crate::ghost::{
    Window,
    words::{self, is_in_word, is_unspaced},
};

const CLOSING: [char; 8] = ['.', ',', ';', ':', '!', '?', ')', ']'];
/// Pieces that end a word and are not words themselves.
const ENDINGS: [&str; 20] = [
    "s", "es", "d", "ed", "e", "er", "ers", "ing", "ly", "y", "al", "ion", "ions", "tion", "tions", "ation",
    "ment", "ness", "ity", "ies",
];

/// The space to put first, and the text without its own. None if it does not continue this line.
pub(super) fn at_start<'a>(window: &Window, body: &Body<'a>) -> Option<(&'static str, &'a str)> {
    let line = window.line_before();
    if line.trim().is_empty() {
        return Some(("", body.text.trim_start()));
    }
    let mut text =
        if body.exact { body.text.trim_start_matches([' ', '\t']) } else { body.text.trim_start() };
    let first_line = text.lines().next().unwrap_or_default();
    let marks = first_line.len() - words::after_block_marks(first_line).len();
    if marks > 0 && !window.in_code && !body.exact {
        // On a fresh bullet the model has repeated the bullet; elsewhere it has begun another.
        if !words::after_block_marks(line).is_empty() {
            return None;
        }
        text = &text[marks..];
    }
    if line.ends_with(char::is_whitespace) {
        let dangles = text.strip_prefix(CLOSING).is_some_and(|rest| !rest.starts_with(is_in_word));
        return (!dangles).then_some(("", text));
    }
    let spaced = body.text.starts_with([' ', '\t']) || !body.exact && needs_space(window, text);
    Some((if spaced { " " } else { "" }, text))
}

/// A guess, for a chat model that did not repeat the last word as it was asked to.
fn needs_space(window: &Window, text: &str) -> bool {
    let line = window.line_before();
    if words::run_together(line, text) {
        let last = &line[line.trim_end_matches(is_in_word).len()..];
        let first = &text[..text.len() - text.trim_start_matches(is_in_word).len()];
        let joined = [last, first].concat().to_lowercase();
        let near = [&window.headings, &window.before, &window.after];
        let mut known = near.iter().flat_map(|text| text.split(|character| !is_in_word(character)));
        return !ENDINGS.contains(&first) && !known.any(|word| word.to_lowercase() == joined);
    }
    let opens = text.starts_with(|first| is_in_word(first) || matches!(first, '(' | '[' | '`' | '*'));
    let is_closed = line.ends_with(|last| is_in_word(last) || CLOSING.contains(&last))
        || words::after_block_marks(line).is_empty();
    opens && is_closed && !window.in_code && !stop::is_in_code_span(line)
}

/// Fits the end to what follows the caret on its line.
pub(super) fn at_end(window: &Window, mut text: String, whole: bool) -> String {
    let after = window.line_after();
    let goes_on =
        after.trim_start().starts_with(|first: char| first.is_lowercase() || CLOSING.contains(&first));
    if goes_on && !window.in_code {
        text.truncate(text.trim_end_matches(['.', ':', ' ']).len());
    }
    while !text.is_empty() && stop::forms_delimiter(&[window.line_before(), &text].concat(), after) {
        text.pop();
    }
    let is_open = text.is_empty() || text.ends_with(|last| is_unspaced(last) || " ([/-_".contains(last));
    if whole && after.starts_with(is_in_word) && !is_open {
        text.push(' ');
    }
    text
}
