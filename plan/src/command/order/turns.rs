//! Finds where an order turns to another agent: `… fix the intro, then @ada check the risks`.

use super::address::{Addressee, Call, after, after_any, list, mentions};

pub const PAUSES: [char; 5] = [',', ':', '，', '：', '—'];
const STOPS: [char; 10] = [',', ';', '\n', '，', '；', '、', '—', '–', '&', '|'];
const SENTENCE_ENDS: [char; 6] = ['.', '?', '!', '。', '？', '！'];
/// Each of these starts another clause.
const JOINERS: [&str; 5] = ["and", "then", "while", "meanwhile", "afterwards"];
/// These may stand between the start of a clause and its address.
const FILLERS: [&str; 12] =
    ["also", "first", "second", "next", "finally", "now", "please", "ask", "tell", "have", "let", "get"];
/// With nothing to mark the turn, only a name before one of these is an address.
const COMMANDS: [&str; 18] = [
    "please", "add", "check", "fix", "review", "write", "rewrite", "remove", "update", "test", "verify",
    "explain", "shorten", "expand", "draft", "look", "make", "do",
];
/// A name after one of these is spoken of, whatever follows it.
const LEADS_TO_OBJECT: [&str; 16] = [
    "the", "with", "of", "for", "from", "by", "in", "on", "to", "what", "that", "if", "help", "let", "have",
    "make",
];

pub struct Turn<'a> {
    /// Where the words before it end.
    pub end: usize,
    pub to: Vec<Addressee<'a>>,
    /// Where its own words start.
    pub start: usize,
}

/// `@otto …` and `Otto, …`
pub fn addressed<'a>(text: &'a str, names: &[&'a str]) -> Option<(Vec<Addressee<'a>>, &'a str)> {
    list(text, names, |call| call.rest.trim_start().strip_prefix(PAUSES).or(call.marked.then_some(call.rest)))
}

/// Any other `@name` belongs to the words around it.
pub fn turns<'a>(text: &'a str, names: &[&'a str]) -> Vec<Turn<'a>> {
    let mut turns: Vec<Turn> = Vec::new();
    let mut last_mention_end = 0;
    for (at, mention) in mentions(text, names) {
        let since = std::mem::replace(&mut last_mention_end, text.len() - mention.rest.len());
        let since = since.max(turns.last().map_or(0, |turn| turn.start));
        let Some(between) = text.get(since..at) else { continue };
        let (words, is_marked) = without_joint(between);
        let is_turn = match words {
            // With no words since the last mention, this one only continues a list.
            "" => since == 0 || between.contains('\n'),
            _ => is_marked || is_commanded(between, mention),
        };
        if !is_turn || !mention.whom.is_known() {
            continue;
        }
        let Some((to, rest)) = addressed(&text[at..], names) else { continue };
        let rest = after(rest, "to").unwrap_or(rest);
        let start = text.len() - rest.len();
        // A name that ends its line belongs to that line, unless a colon points on.
        let is_next = |it: &char| it.is_alphanumeric() || (*it == '\n' && !text[..start].ends_with(PAUSES));
        if after(rest, "please").unwrap_or(rest).chars().find(is_next).is_some_and(char::is_alphanumeric) {
            turns.push(Turn { end: since + words.len(), to, start });
        }
    }
    turns
}

fn is_commanded(before: &str, Call { rest, .. }: Call<'_>) -> bool {
    let is_object =
        before.split_whitespace().next_back().is_some_and(|word| is_among(word, &LEADS_TO_OBJECT));
    !is_object && after_any(rest, &COMMANDS).is_some()
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// `-`, `*`, `2.`, `b)` or a checkbox, alone at the start of a line.
fn is_list_marker(line: &str) -> bool {
    let line = line.trim();
    let line = line.strip_suffix("[ ]").unwrap_or(line).trim_end();
    let label = line.trim_start_matches('(').strip_suffix(['.', ')']);
    ["-", "*", "+", "•", ">"].contains(&line)
        || label.is_some_and(|label| label.len() == 1 || label.parse::<u8>().is_ok())
}

/// The text without the punctuation, list marker and small words that lead to the next clause, and
/// whether they show that one starts.
fn without_joint(text: &str) -> (&str, bool) {
    let (mut rest, mut words) = (text, None);
    // No joint is longer, and a flood of small words must not take long.
    for _ in 0..12 {
        rest = rest.trim_end_matches([' ', '\t']);
        let line_start = rest.rfind('\n').map_or(0, |at| at + 1);
        let (before, word) = rest.rsplit_once(char::is_whitespace).unwrap_or(("", rest));
        let is_dash = ["-", "--", "/"].contains(&word);
        if rest.is_empty() {
            return ("", true);
        } else if (line_start > 0 || !text.starts_with(' ')) && is_list_marker(&rest[line_start..]) {
            rest = &rest[..line_start];
        } else if rest.ends_with(STOPS) {
            rest = rest.trim_end_matches(STOPS);
        } else if is_dash || is_among(word, &JOINERS) {
            rest = before;
        } else if is_among(word, &FILLERS) && words.is_none() {
            rest = &rest[..rest.len() - word.len()];
            continue;
        } else {
            words = words.or(rest.ends_with(SENTENCE_ENDS).then_some(rest));
            break;
        }
        words = Some(rest);
    }
    words.map_or((text.trim_end(), false), |words| (words.trim_end(), true))
}
