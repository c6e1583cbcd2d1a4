//! The words right beside a change that waits to be made. `45` is no longer meant once `seconds` reads `minutes`.

use serde::{Deserialize, Serialize};

use super::{blocks::ends_paragraph, opening::Opening};
use crate::diff;

/// A shorter line was broken on purpose, and not wrapped.
const WRAPPED_CHARS: usize = 40;

/// On each side, the signs up to the nearest word of the same sentence, and that word. A side starts with a
/// space unless its word is joined to the text between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Neighbours {
    before: String,
    after: String,
}

impl Neighbours {
    /// So many code points on each side are enough to find them.
    pub const REACH: usize = 120;

    pub fn of(before: &str, own: &str, after: &str) -> Self {
        let text = [before, own, after].concat();
        let (start, end) = (before.len(), before.len() + own.len());
        Self {
            before: nearest(
                tokens(&text, start_of_prose(&text, start), start).into_iter().rev(),
                are_joined(before, own),
            ),
            after: nearest(tokens(&text, end, end_of_prose(&text, end)).into_iter(), are_joined(own, after)),
        }
    }

    /// Whether changing `old` to `new`, as was meant between these, means the same between those of `now`.
    pub fn suit(&self, now: &Self, old: &str, new: &str) -> bool {
        let changed = diff::trim(old, new);
        let (head, tail) = (&old[..changed.old.start], &old[changed.old.end..]);
        let (removed, added) = (&old[changed.old], &new[changed.new]);
        let all = |holds: fn(&str) -> bool| [removed, added].into_iter().all(|it| it.is_empty() || holds(it));
        let adds_block = removed.is_empty() && added.starts_with('\n');
        let adds_sentence = removed.is_empty()
            && self.before.is_empty()
            && (added.ends_with('\n') || (added.starts_with(' ') && ends_sentence(added)));
        let replaces = !removed.is_empty() && !added.is_empty();
        let typed_on =
            !has_word(&self.after) && now.after.starts_with(' ') && now.after.starts_with(&self.after);
        let moves_end = replaces && (typed_on || now.after.is_empty());
        let left = has_word(head) || all(|it| it.starts_with('\n')) || adds_sentence;
        let right = has_word(tail) || ends_sentence(tail) || all(ends_sentence) || adds_block || moves_end;
        (left || are_alike(&self.before, &now.before)) && (right || are_alike(&self.after, &now.after))
    }
}

/// Whether the words of an insertion already stand right before or after its place. A new block must do so
/// as whole lines.
pub fn is_repeat(before: &str, inserted: &str, after: &str) -> bool {
    let (words, before, after) = (inserted.trim(), before.trim_end(), after.trim_start());
    let is_inline = !inserted.contains('\n');
    let is_line_edge = |next: Option<char>| is_inline || next.is_none_or(|next| next == '\n');
    let stands_before =
        |rest: &str| !are_joined(rest, words) && is_line_edge(rest.chars().rfind(|c| *c != ' '));
    let stands_after =
        |rest: &str| !are_joined(words, rest) && is_line_edge(rest.chars().find(|c| *c != ' '));
    has_word(words)
        && (before.strip_suffix(words).is_some_and(stands_before)
            || after.strip_prefix(words).is_some_and(stands_after))
}

/// A word beyond a comma is in another clause.
fn are_alike(was: &str, now: &str) -> bool {
    [was, now].iter().all(|side| side.starts_with(" ,")) || was.replace(',', "") == now.replace(',', "")
}

/// Whether one word runs from the first text into the second.
fn are_joined(first: &str, second: &str) -> bool {
    first.chars().next_back().zip(second.chars().next()).is_some_and(|(last, next)| diff::joined(last, next))
}

fn has_word(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// Or a line, or a cell.
fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(' ').ends_with(['.', '!', '?', '。', '！', '？', '|', '\n'])
}

fn is_wrapped(upper: &str, lower: &str) -> bool {
    upper.chars().count() >= WRAPPED_CHARS
        && !upper.starts_with('#')
        && upper.ends_with(|last: char| last.is_alphanumeric() || last == ',')
        && !ends_paragraph(lower)
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |line_break| line_break + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |line_break| at + line_break)
}

/// Where the words of this line begin, or those of the line above if it wraps into this one.
fn start_of_prose(text: &str, at: usize) -> usize {
    let own = line_start(text, at);
    let above = own.checked_sub(1).map(|end| line_start(text, end));
    let start = above.filter(|above| is_wrapped(&text[*above..own - 1], &text[own..])).unwrap_or(own);
    at.min(start + Opening::of(&text[start..]).map_or(0, |opening| opening.content))
}

fn end_of_prose(text: &str, at: usize) -> usize {
    let end = line_end(text, at);
    match end < text.len() && is_wrapped(&text[line_start(text, at)..end], &text[end + 1..]) {
        true => line_end(text, end + 1),
        false => end,
    }
}

/// The words and signs of a stretch, with None where a sentence ends.
fn tokens(text: &str, start: usize, end: usize) -> Vec<Option<&str>> {
    let token = |at: &mut usize, word| {
        *at += str::len(word);
        let goes_on = matches!(word, "." | "!" | "?") && text[*at..].starts_with(char::is_alphanumeric);
        Some(Some(word).filter(|word| *word == "\n" || goes_on || !ends_sentence(word)))
    };
    diff::words(&text[start..end]).scan(start, token).collect()
}

fn nearest<'a>(tokens: impl Iterator<Item = Option<&'a str>>, is_joined: bool) -> String {
    let is_form = |token: &&str| token.chars().all(|c| c.is_whitespace() || "*_`\"".contains(c));
    let mut found = String::new();
    for token in tokens.map_while(|token| token).filter(|token| !is_form(token)) {
        found.push_str(token);
        if has_word(token) {
            break;
        }
    }
    if is_joined || found.is_empty() { found } else { format!(" {found}") }
}
