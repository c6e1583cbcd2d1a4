//! The built-in reading of an order. It picks out who is meant, and leaves the words as they are.

use super::address::{Addressee, Call, after, after_any, list, mentions};

const COURTESIES: [&str; 10] =
    ["please", "hey", "ok", "okay", "now", "actually", "oh", "can you", "could you", "would you"];
const CANCELS: [&str; 7] =
    ["cancel that", "cancel it", "cancel", "never mind that", "never mind", "scratch that", "forget it"];
const REVIEW_VERBS: [&str; 6] = ["review", "critique", "audit", "proofread", "look over", "check over"];
const REVIEW_PHRASES: [&str; 5] = ["to review", "please review", "a review of", "your review", "do a review"];
const SAME_TEXT_PHRASES: [&str; 8] = [
    "independent reviews",
    "independent review",
    "independently",
    "same prompt",
    "same text",
    "same order",
    "identical prompts",
    "identical prompt",
];
const PAUSES: [char; 5] = [',', ':', '，', '：', '—'];

#[derive(Debug, PartialEq)]
pub enum Meaning<'a> {
    Cancel,
    Pause,
    Resume,
    Work(&'a str),
}

/// What an order wants of some agents. Most orders have one clause.
#[derive(Debug, PartialEq)]
pub struct Clause<'a> {
    /// Empty if it names nobody.
    pub to: Vec<Addressee<'a>>,
    pub meaning: Meaning<'a>,
}

pub fn parse<'a>(text: &'a str, names: &[&'a str]) -> Vec<Clause<'a>> {
    let text = text.trim();
    let plain = without_courtesies(text);
    for (verb, meaning) in [("pause", Meaning::Pause), ("resume", Meaning::Resume)] {
        let Some(rest) = after(plain, verb) else { continue };
        let everyone =
            after(rest, "all").filter(|rest| is_spent(rest)).map(|rest| (vec![Addressee::Everyone], rest));
        if let Some((to, _)) =
            everyone.or_else(|| list(rest, names, |call| is_spent(call.rest).then_some("")))
        {
            return vec![Clause { to, meaning }];
        }
    }
    match [text, plain].into_iter().find_map(|start| addressed(start, names).or_else(|| told(start, names))) {
        Some((to, words)) => clauses(to, words, names),
        None => {
            let to = mentions(text, names).into_iter().map(|(_, call)| call.whom).collect();
            vec![Clause { to, meaning: meaning(text) }]
        }
    }
}

/// `@otto …` and `Otto, …`
fn addressed<'a>(text: &'a str, names: &[&'a str]) -> Option<(Vec<Addressee<'a>>, &'a str)> {
    list(text, names, |call| call.rest.trim_start().strip_prefix(PAUSES).or(call.marked.then_some(call.rest)))
}

/// `tell Otto to …`. In `ask Otto whether …` the rest is no sentence, so all of it goes out.
fn told<'a>(text: &'a str, names: &[&'a str]) -> Option<(Vec<Addressee<'a>>, &'a str)> {
    let reported = ["that", "whether", "if", "what", "why", "how", "about", "for"];
    list(after_any(text, &["tell", "ask", "get"])?, names, |Call { whom, rest, .. }| {
        let whole = || after_any(rest, &reported).filter(|_| whom != Addressee::Everyone).map(|_| text);
        after(rest, "to").or_else(|| rest.trim_start().strip_prefix(PAUSES)).or_else(whole)
    })
}

/// Splits `… fix the intro; @ada check the risks` where the person turns to another agent. Any
/// other `@name` after the address belongs to the words.
fn clauses<'a>(mut to: Vec<Addressee<'a>>, words: &'a str, names: &[&'a str]) -> Vec<Clause<'a>> {
    let mut clauses = Vec::new();
    let (mut start, mut last_mention_end) = (0, 0);
    for (at, mention) in mentions(words, names) {
        let since = std::mem::replace(&mut last_mention_end, words.len() - mention.rest.len());
        // With no words since the last mention, this one only continues a list.
        let Some(before) = words.get(since.max(start)..at).and_then(before_turn) else { continue };
        let end = since.max(start) + before.len();
        if is_spent(before) || matches!(mention.whom, Addressee::Unknown(_)) {
            continue;
        }
        if let Some((next, rest)) = addressed(&words[at..], names).filter(|(_, rest)| !is_spent(rest)) {
            let to = std::mem::replace(&mut to, next);
            clauses.push(Clause { to, meaning: meaning(&words[start..end]) });
            start = words.len() - rest.len();
        }
    }
    clauses.push(Clause { to, meaning: meaning(&words[start..]) });
    clauses
}

/// The text without the punctuation or "and" that ends it; None if it has no such end.
fn before_turn(text: &str) -> Option<&str> {
    let text = text.trim_end_matches([' ', '\t']);
    let joined = text.rsplit_once(char::is_whitespace).filter(|(_, last)| last.eq_ignore_ascii_case("and"));
    let before = joined.map_or(text, |(before, _)| before).trim_end_matches([',', ';', '\n', ' ']);
    (before.len() < text.len() || text.ends_with(['.', '?', '!'])).then_some(before)
}

fn meaning(words: &str) -> Meaning<'_> {
    let says = |phrases: &[&str]| after_any(without_courtesies(words), phrases).is_some_and(is_spent);
    if says(&CANCELS) {
        Meaning::Cancel
    } else if says(&["pause"]) {
        Meaning::Pause
    } else if says(&["resume"]) {
        Meaning::Resume
    } else {
        Meaning::Work(words.trim())
    }
}

fn without_courtesies(mut text: &str) -> &str {
    while let Some(rest) = after_any(text, &COURTESIES) {
        text = rest.trim_start_matches([',', ' ']);
    }
    text
}

/// Nothing but punctuation and courtesy is left.
pub fn is_spent(rest: &str) -> bool {
    let rest =
        rest.trim_start_matches(|character: char| character.is_whitespace() || ",.!。！".contains(character));
    without_courtesies(rest)
        .chars()
        .all(|character| character.is_whitespace() || ".!。！".contains(character))
}

fn holds_any(words: &str, phrases: &[&str]) -> bool {
    let starts = words
        .match_indices(' ')
        .map(|(at, _)| at + 1)
        .filter(|at| !words[*at..].starts_with(char::is_whitespace));
    [0].into_iter().chain(starts).any(|at| after_any(&words[at..], phrases).is_some())
}

/// "Review the risks" is one; "fix the review section" is not.
pub fn is_review(words: &str) -> bool {
    let start = without_courtesies(words);
    let start = after_any(start, &["each", "both", "all"]).unwrap_or(start);
    after_any(start, &REVIEW_VERBS).is_some() || holds_any(words, &REVIEW_PHRASES)
}

pub fn wants_same_text(words: &str) -> bool {
    holds_any(words, &SAME_TEXT_PHRASES)
}
