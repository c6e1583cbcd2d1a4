//! Which lines and names belong to which file.

use super::{
    cues::Cue,
    mention::{Claim, Lines, Mention, Target, Token},
};

/// How many tokens may stand between two things that belong together.
const REACH: usize = 6;

/// `subject` is the file that the section has been about, for "`name` (line 88)".
pub fn bind(tokens: &[Token], mentions: &mut [Mention], subject: &mut Option<usize>) {
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        match token {
            Token::Lines(lines) => bind_lines(lines, before, after, mentions, *subject),
            Token::Mention(index) if mentions[*index].target == Target::Path => {
                *subject = Some(*index);
                bind_earlier_names(*index, before, mentions);
            }
            Token::Mention(index) if mentions[*index].file.is_none() => {
                let is_made = matches!(mentions[*index].claim, Claim::Makes | Claim::Fills);
                mentions[*index].file = earlier_file(before, mentions).filter(|_| !is_made);
            }
            _ => {}
        }
    }
}

/// "line 88 of `file`", or "`file`, line 88".
fn bind_lines(
    lines: &Lines,
    before: &[Token],
    after: &[Token],
    mentions: &mut [Mention],
    subject: Option<usize>,
) {
    let is_of = matches!(after.first(), Some(Token::Word(Cue::In | Cue::Of)));
    let next =
        after.iter().take(REACH).find(|token| !matches!(token, Token::Word(Cue::In | Cue::Of | Cue::Filler)));
    let next = next.and_then(mention).filter(|next| is_of && mentions[*next].target == Target::Path);
    let owner = next.or_else(|| Some(previous(before, leads_to_lines)?.0));
    if let Some(owner) = owner.map(|owner| &mut mentions[owner]).filter(|owner| owner.lines.is_none()) {
        owner.lines = Some(lines.clone());
        owner.file = owner.file.or(subject.filter(|_| owner.target != Target::Path));
    }
}

/// "`name` in `file`", or "`one` and `other` in `file`".
fn bind_earlier_names(file: usize, before: &[Token], mentions: &mut [Mention]) {
    let Some((name, at)) = previous(before, leads_to_file) else { return };
    let has_lines = mentions[file].lines.is_some();
    let is_placed = before[at..].iter().any(|token| match token {
        Token::Word(Cue::In | Cue::Of | Cue::See | Cue::From) | Token::Open | Token::Dash => true,
        _ => matches!(token, Token::Cell) && has_lines,
    });
    if !is_placed || mentions[name].target == Target::Path {
        return;
    }
    mentions[name].file = Some(file);
    let other =
        previous(&before[..at], |token| matches!(token, Token::Word(Cue::And))).filter(|_| !has_lines);
    if let Some(other) = other.map(|(other, _)| &mut mentions[other]).filter(|it| it.target != Target::Path) {
        other.file = other.file.or(Some(file));
    }
}

/// "`file` has `name`", "`file`: `one`, `other`", or "In `file`, `name`".
fn earlier_file(before: &[Token], mentions: &[Mention]) -> Option<usize> {
    let is_path = |index: &usize| mentions[*index].target == Target::Path;
    if let Some(file) = previous(before, leads_to_name).map(|(file, _)| file).filter(is_path) {
        return Some(file);
    }
    let (last, at) =
        previous(before, |token| matches!(token, Token::Comma | Token::Word(Cue::And | Cue::Filler)))?;
    match &before[..at] {
        [Token::Word(Cue::In)] | [.., Token::Stop, Token::Word(Cue::In)] if is_path(&last) => Some(last),
        _ => mentions[last]
            .file
            .filter(|file| mentions[*file].lines.is_none() && mentions[last].lines.is_none()),
    }
}

/// The last mention and its token's place, if only such tokens follow it.
fn previous(before: &[Token], is_between: fn(&Token) -> bool) -> Option<(usize, usize)> {
    let (at, token) = before.iter().enumerate().rev().take(REACH).find(|(_, token)| !is_between(token))?;
    Some((mention(token)?, at))
}

fn mention(token: &Token) -> Option<usize> {
    match token {
        Token::Mention(index) => Some(*index),
        _ => None,
    }
}

/// "`file`, at line 88".
fn leads_to_lines(token: &Token) -> bool {
    use Cue::*;
    matches!(
        token,
        Token::Open
            | Token::Comma
            | Token::Dash
            | Token::Word(In | Of | For | Around | Filler | Existing | Edit | Move | Remove | See)
    )
}

/// "`name` is defined in `file`".
fn leads_to_file(token: &Token) -> bool {
    use Cue::*;
    matches!(
        token,
        Token::Open
            | Token::Close
            | Token::Dash
            | Token::Cell
            | Token::Lines(_)
            | Token::Word(In | Of | From | Filler | See | Existing)
    )
}

/// "`file` already has the function `name`".
fn leads_to_name(token: &Token) -> bool {
    use Cue::*;
    matches!(
        token,
        Token::Open | Token::Close | Token::Dash | Token::Lines(_) | Token::Word(Has | Filler | Existing)
    )
}
