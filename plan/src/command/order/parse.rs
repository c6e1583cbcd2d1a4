//! The built-in reading of an order. It picks out who is meant, and leaves the words as they are.

use super::{
    address::{Addressee, Call, after, after_any, call, list, mentions},
    turns::{PAUSES, Turn, addressed, turns},
};

pub const MOST_CLAUSES: usize = 20;
const COURTESIES: [&str; 10] =
    ["please", "hey", "ok", "okay", "now", "actually", "oh", "can you", "could you", "would you"];
const CANCELS: [&str; 7] =
    ["cancel that", "cancel it", "cancel", "never mind that", "never mind", "scratch that", "forget it"];
const REVIEW_VERBS: [&str; 6] = ["review", "critique", "audit", "proofread", "look over", "check over"];
/// What may stand before the verb of a request, as in "I'd like you both to review".
const ASKING_WORDS: [&str; 22] = [
    "i'd",
    "i’d",
    "i",
    "we",
    "would",
    "like",
    "want",
    "need",
    "you",
    "each",
    "both",
    "all",
    "of",
    "and",
    "to",
    "time",
    "do",
    "give",
    "me",
    "carefully",
    "quickly",
    "independently",
];
const REVIEW_NOUNS: [&str; 4] = ["a review", "your review", "a critique", "an audit"];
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

#[derive(Debug, PartialEq)]
pub enum Meaning {
    Cancel,
    Pause,
    Resume,
    Work(String),
}

/// What an order wants of some agents. Most orders have one clause.
#[derive(Debug, PartialEq)]
pub struct Clause<'a> {
    /// Empty if it names nobody.
    pub to: Vec<Addressee<'a>>,
    pub meaning: Meaning,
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
        Some((to, words)) => {
            // Right after the address, a name is part of the words.
            let turns: Vec<Turn> = turns(words, names).into_iter().filter(|turn| turn.end > 0).collect();
            clauses(Some(to), words, turns, "")
        }
        None => by_line(text, names).unwrap_or_else(|| unaddressed(text, names)),
    }
}

fn named_in<'a>(text: &'a str, names: &[&'a str]) -> Vec<Addressee<'a>> {
    mentions(text, names).into_iter().map(|(_, call)| call.whom).collect()
}

/// Lines that each end in a name: `fix the intro @otto`.
fn by_line<'a>(text: &'a str, names: &[&'a str]) -> Option<Vec<Clause<'a>>> {
    let clause = |line: &'a str| {
        let (at, last) = mentions(line, names).pop()?;
        let is_address = last.whom.is_known() && is_spent(last.rest);
        (is_address && addressed(line, names).is_none() && !is_spent(&line[..at]))
            .then(|| Clause { to: vec![last.whom], meaning: meaning(line) })
    };
    let clauses: Vec<Clause> =
        text.lines().filter(|line| !is_spent(line)).map(clause).collect::<Option<_>>()?;
    clauses.iter().any(|clause| clause.to != clauses[0].to).then_some(clauses)
}

/// An order that starts with a list marker, with words for all its agents, or with no name at all.
fn unaddressed<'a>(text: &'a str, names: &[&'a str]) -> Vec<Clause<'a>> {
    let turns = turns(text, names);
    let opening = turns.first().map_or(text, |first| &text[..first.end]);
    let mut named = named_in(opening, names);
    named.retain(Addressee::is_known);
    match turns.len() {
        1.. if !named.is_empty() => clauses(Some(named), text, turns, ""),
        1.. if opening.is_empty() => clauses(None, text, turns, ""),
        2.. => clauses(None, text, turns, opening),
        _ => vec![Clause { to: named_in(text, names), meaning: meaning(text) }],
    }
}

/// `first` gets the words before the first turn. `shared` goes before everyone's work.
fn clauses<'a>(
    first: Option<Vec<Addressee<'a>>>,
    text: &str,
    turns: Vec<Turn<'a>>,
    shared: &str,
) -> Vec<Clause<'a>> {
    let turns: Vec<Turn> = first.map(|to| Turn { end: 0, to, start: 0 }).into_iter().chain(turns).collect();
    let ends: Vec<usize> = turns.iter().skip(1).map(|next| next.end).chain([text.len()]).collect();
    let clause = |(Turn { to, start, .. }, end)| match meaning(&text[start..end]) {
        Meaning::Work(words) if !shared.is_empty() => {
            Clause { to, meaning: Meaning::Work(format!("{shared}\n{words}")) }
        }
        meaning => Clause { to, meaning },
    };
    // One more than an order may have shows that it has too many.
    turns.into_iter().zip(ends).take(MOST_CLAUSES + 1).map(clause).collect()
}

/// `tell Otto to …`. In `ask Otto whether …` the rest is no sentence, so all of it goes out.
fn told<'a>(text: &'a str, names: &[&'a str]) -> Option<(Vec<Addressee<'a>>, &'a str)> {
    let reported = ["that", "whether", "if", "what", "why", "how", "about", "for"];
    list(after_any(text, &["tell", "ask", "get"])?, names, |Call { whom, rest, .. }| {
        let whole = || after_any(rest, &reported).filter(|_| whom != Addressee::Everyone).map(|_| text);
        after(rest, "to").or_else(|| rest.trim_start().strip_prefix(PAUSES)).or_else(whole)
    })
}

fn meaning(words: &str) -> Meaning {
    let says = |phrases: &[&str]| after_any(without_courtesies(words), phrases).is_some_and(is_spent);
    if says(&CANCELS) {
        Meaning::Cancel
    } else if says(&["pause"]) {
        Meaning::Pause
    } else if says(&["resume"]) {
        Meaning::Resume
    } else {
        Meaning::Work(words.trim().into())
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

/// It is one if reviewing is what is asked for: "review the risks", but not "add a step to review the logs".
pub fn is_review(words: &str, names: &[&str]) -> bool {
    let next = |rest: &&'_ str| -> Option<usize> {
        let rest = rest.trim_start_matches([',', ' ']);
        let named = || call(rest, names).filter(|call| call.whom.is_known()).map(|call| call.rest);
        after_any(rest, &COURTESIES).or_else(named).or_else(|| after_any(rest, &ASKING_WORDS)).map(str::len)
    };
    let asks = |sentence: &str| {
        std::iter::successors(Some(sentence), |rest| Some(&sentence[sentence.len() - next(rest)?..])).any(
            |rest| {
                let rest = rest.trim_start_matches(',');
                let as_noun = after_any(rest, &REVIEW_NOUNS);
                after_any(rest, &REVIEW_VERBS).is_some()
                    || as_noun.is_some_and(|rest| is_spent(rest) || after_any(rest, &["of", "on"]).is_some())
            },
        )
    };
    // A later sentence that starts with the bare verb may be a step to write down.
    let mut sentences = words.split(['.', '?', '!', '\n']);
    sentences.next().is_some_and(asks) || sentences.any(|later| next(&later).is_some() && asks(later))
}

pub fn wants_same_text(words: &str) -> bool {
    holds_any(words, &SAME_TEXT_PHRASES)
}
