//! Repetition of what the plan already says: before the caret, after it, or anywhere near.

use super::body::Source;
use crate::ghost::{
    Window,
    prompt::CARET,
    words::{self, run_together},
};

/// So many words in a row are no coincidence.
const OVERLAP_WORDS: usize = 3;
const COPY_WORDS: usize = 6;

/// What follows the reply's repeat of the text up to the caret. None while it may still become one.
pub(super) fn after_echo<'a>(
    reply: &'a str,
    window: &Window,
    source: Source,
    finished: bool,
) -> Option<&'a str> {
    let text = reply.trim_start();
    let before = window.before.trim_end();
    let word_is_open = before.len() == window.before.len() && !reply.starts_with(' ');
    for start in words::starts(before) {
        let tail = &before[start..];
        let (rest, unsaid) = follow(text, tail, source);
        if !finished && rest.is_empty() {
            return None;
        }
        if !unsaid.is_empty() || rest.len() == text.len() {
            continue;
        }
        // `datab` is repeated by `database`, but `re` is continued by `read`.
        let may_end_here =
            !run_together(tail, rest) || word_is_open && (source == Source::Chat || tail.len() > 2);
        if may_end_here && (is_telling(tail) || tail == window.line_before().trim()) {
            return Some(rest.trim_start_matches(' ').strip_prefix(CARET).unwrap_or(rest));
        }
    }
    Some(reply)
}

/// What is left of the reply and of the plan's text where they part. A chat model repeats loosely:
/// `Backup` for `Back up`, and words without their emphasis or backticks.
fn follow<'a, 'b>(mut reply: &'a str, mut plan: &'b str, source: Source) -> (&'a str, &'b str) {
    let loose: &[char] = if source == Source::Chat { &[' ', '*', '`'] } else { &[] };
    loop {
        let shared = shared_start(reply, plan).len();
        (reply, plan) = (&reply[shared..], &plan[shared..]);
        match (reply.strip_prefix(loose), plan.strip_prefix(loose)) {
            _ if plan.is_empty() => return (reply, plan),
            (_, Some(rest)) => plan = rest,
            (Some(rest), None) => reply = rest,
            (None, None) => return (reply, plan),
        }
    }
}

/// Brackets, emphasis marks and single Chinese characters are often doubled on purpose.
fn is_telling(tail: &str) -> bool {
    tail.contains(words::is_in_word)
        || words::count(tail) > 1
        || matches!(tail, "," | ";" | ":" | "。" | "，")
}

/// Cuts where the text runs into what already follows the caret, or may be about to.
pub(super) fn without_text_after<'a>(text: &'a str, window: &Window, whole: bool) -> &'a str {
    let after = window.line_after().trim();
    let overlaps = |&start: &usize| {
        let tail = &text[start..];
        let shared = shared_start(tail, after);
        let (tail_rest, after_rest) = (&tail[shared.len()..], &after[shared.len()..]);
        let tail_is_spent = tail_rest.is_empty() || matches!(tail_rest, "." | "。");
        let is_at_word_end = !run_together(shared, after_rest) && !run_together(shared, tail_rest);
        !shared.is_empty()
            && (tail_rest.is_empty() && !whole
                || is_at_word_end && (tail_is_spent || after_rest.is_empty() && words::count(shared) > 0)
                || words::count(shared) > OVERLAP_WORDS - usize::from(is_at_word_end))
    };
    text[..words::starts(text).find(overlaps).unwrap_or(text.len())].trim_end()
}

fn shared_start<'a>(text: &'a str, other: &str) -> &'a str {
    let pairs = text.chars().zip(other.chars());
    let shared = pairs.take_while(|(one, other)| one.eq_ignore_ascii_case(other));
    &text[..shared.map(|(one, _)| one.len_utf8()).sum()]
}

/// Whether the text only says again what a nearby line says, or does so far.
pub(super) fn is_copy(space: &str, text: &str, window: &Window, whole: bool) -> bool {
    let mut lines = window.headings.lines().chain(window.before.lines()).chain(window.after.lines());
    if !whole || words::count(text) >= COPY_WORDS {
        return lines.any(|line| line.contains(text));
    }
    let completed = [window.line_before(), space, text].concat();
    let completed = words::after_block_marks(&completed);
    !window.in_code && lines.any(|line| words::after_block_marks(line).trim_end() == completed)
}
