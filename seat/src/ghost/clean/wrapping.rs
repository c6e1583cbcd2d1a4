//! What models put around an answer: thinking, a preamble, a fence, quotes.

use super::body::Source;
use crate::ghost::{Window, words::strip_start};

const INTERJECTIONS: [&str; 6] = ["sure", "certainly", "of course", "okay", "absolutely", "sure thing"];
/// These open a preamble if a colon follows in the same sentence.
const ANNOUNCEMENTS: [&str; 12] = [
    "here is",
    "here's",
    "here’s",
    "here are",
    "here you go",
    "continuation",
    "completion:",
    "suggestion:",
    "suggested continuation",
    "the continuation",
    "the completion",
    "the next words",
];
const APOLOGIES: [&str; 7] =
    ["i'm sorry", "i’m sorry", "i am sorry", "sorry,", "as an ai", "i can't help", "i cannot help"];
const QUOTES: [(char, char); 4] = [('"', '"'), ('“', '”'), ('\'', '\''), ('«', '»')];

enum Layer<'a> {
    /// What is left once this layer is off.
    Around(&'a str),
    Undecided,
    Absent,
}

/// The answer, and the quotation mark that closes it. None if there is none, or none yet.
pub(super) fn unwrap<'a>(
    reply: &'a str,
    window: &Window,
    source: Source,
    finished: bool,
) -> Option<(&'a str, Option<char>)> {
    // A continuation that brings its own space is plainly part of the text.
    if source == Source::Text && reply.starts_with(' ') {
        return Some((reply, None));
    }
    let mut text = reply;
    loop {
        match layer(text.trim_start(), finished) {
            Layer::Around(rest) => text = rest.trim_start(),
            Layer::Undecided => return None,
            Layer::Absent => break,
        }
    }
    // After `(` or `=`, and in code, a quotation mark is the person's own next character.
    let may_quote = !window.in_code && !window.before.ends_with(['(', '[', '=']);
    let quoted = QUOTES.iter().find_map(|&(opener, closer)| {
        let inside = text.trim_start().strip_prefix(opener)?;
        let closes = opener == closer && window.line_before().matches(opener).count() % 2 == 1;
        let is_apostrophe = opener == '\'' && inside.split(' ').next().is_some_and(|word| word.len() <= 2);
        (may_quote && !is_apostrophe && (!closes || opener == '\'')).then_some((inside, Some(closer)))
    });
    Some(quoted.unwrap_or((text, None)))
}

fn layer(text: &str, finished: bool) -> Layer<'_> {
    let after = |end: &str| text.split_once(end).map_or(Layer::Undecided, |(_, rest)| Layer::Around(rest));
    let opens_with = |openers: &[&str]| openers.iter().any(|opener| strip_start(text, opener).is_some());
    if text.starts_with("<think>") {
        return after("</think>");
    }
    if text.starts_with("<plan>") {
        return after("<plan>");
    }
    if let Some(fenced) = text.strip_prefix("```") {
        let is_one_line = fenced.lines().next().is_some_and(|line| line.contains("```"));
        return if is_one_line { Layer::Around(fenced) } else { after("\n") };
    }
    if opens_with(&APOLOGIES) {
        return Layer::Undecided;
    }
    let interjection = |opener| strip_start(text, opener)?.strip_prefix([',', '!', '.', ':']);
    if let Some(rest) = INTERJECTIONS.into_iter().find_map(interjection) {
        return Layer::Around(rest);
    }
    if opens_with(&ANNOUNCEMENTS) {
        return match text.matches([':', '.', '\n']).next() {
            Some(":") => after(":"),
            None if !finished => Layer::Undecided,
            _ => Layer::Absent,
        };
    }
    let mut openers = INTERJECTIONS.iter().chain(&ANNOUNCEMENTS).chain(&APOLOGIES);
    if !finished && openers.any(|opener| strip_start(opener, text).is_some()) {
        return Layer::Undecided;
    }
    Layer::Absent
}
