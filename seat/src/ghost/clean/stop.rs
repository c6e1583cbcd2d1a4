//! Where ghost text ends: with its sentence, its line or its table cell, and before any markup.

use planseat_plan::DELIMITERS;

use crate::{
    ghost::{Window, words},
    model::ModelError,
};

const LONGEST_GHOST: usize = 240;
/// Tokens and tags that belong to the prompt, not to the plan.
const SCAFFOLDING: [&str; 10] =
    ["\n", "\r", "```", "<|", "<｜", "</s>", "<EOT>", "<caret", "<plan>", "</plan>"];
const ABBREVIATIONS: [&str; 12] =
    ["e.g", "i.e", "vs", "cf", "approx", "incl", "resp", "fig", "dr", "mr", "ms", "z.b"];
const CLOSERS: [char; 11] = ['"', '\'', ')', ']', '*', '_', '”', '’', '」', '）', '.'];

/// The part to offer, and whether its end has been reached.
pub(super) fn cut<'a>(
    window: &Window,
    space: &str,
    text: &'a str,
    closer: Option<char>,
) -> Result<(&'a str, bool), ModelError> {
    let line = [window.line_before(), space].concat();
    if forms_delimiter(&line, text) {
        return Ok(("", true));
    }
    let in_table = line.trim_start().starts_with('|') && window.line_after().contains('|');
    let marks = DELIMITERS.iter().chain(&SCAFFOLDING).chain(in_table.then_some(&"|"));
    let too_long =
        text.char_indices().nth(LONGEST_GHOST).map(|(at, _)| words::stable_prefix(&text[..at]).len());
    let hard_end = marks
        .filter_map(|mark| text.find(mark))
        .chain(closer.and_then(|closer| closing_quote(text, closer)))
        .chain(too_long)
        .min();
    let text = &text[..hard_end.unwrap_or(text.len())];
    let sentence_end = if window.in_code { None } else { sentence_end(&line, text) };
    let text = &text[..sentence_end.unwrap_or(text.len())];
    if text.contains(|character: char| character == '\u{fffd}' || character.is_control() && character != '\t')
    {
        return Err(ModelError::Garbled("it is not text"));
    }
    Ok((text, hard_end.or(sentence_end).is_some()))
}

/// Whether a suggestion's delimiter would begin in `left` and end in `right`.
pub(super) fn forms_delimiter(left: &str, right: &str) -> bool {
    DELIMITERS
        .iter()
        .any(|mark| (1..mark.len()).any(|at| left.ends_with(&mark[..at]) && right.starts_with(&mark[at..])))
}

pub(super) fn is_in_code_span(line: &str) -> bool {
    line.matches('`').count() % 2 == 1
}

/// Skips apostrophes, and pairs of quotes inside the answer.
fn closing_quote(text: &str, closer: char) -> Option<usize> {
    let mut inner = false;
    text.match_indices(closer).map(|(at, _)| at).find(|&at| {
        if text[at + closer.len_utf8()..].starts_with(words::is_in_word) {
            inner |= !text[..at].ends_with(words::is_in_word);
            return false;
        }
        !std::mem::take(&mut inner)
    })
}

fn sentence_end(line: &str, text: &str) -> Option<usize> {
    text.match_indices(['.', '!', '?', '。', '！', '？']).find_map(|(at, mark)| {
        let rest = text[at + mark.len()..].trim_start_matches(CLOSERS);
        let so_far = [line, &text[..at]].concat();
        let last_word = so_far.rsplit([' ', '(']).next().unwrap_or_default().to_lowercase();
        let is_abbreviated = mark == "." && ABBREVIATIONS.contains(&last_word.as_str());
        let is_list_number = words::after_block_marks(&[&so_far, mark].concat()).is_empty();
        let is_followed =
            if mark.is_ascii() { rest.starts_with(char::is_whitespace) } else { !rest.is_empty() };
        (is_followed && !is_abbreviated && !is_list_number && !is_in_code_span(&so_far))
            .then_some(text.len() - rest.len())
    })
}
