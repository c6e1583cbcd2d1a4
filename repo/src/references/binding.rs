//! Which lines and names belong to which file.

use super::{
    cues::Cue,
    mention::{Claim, Mention, Target, Token},
};

/// How many tokens may stand between two things that belong together.
const REACH: usize = 6;

/// `subject` is the file that the section has been about, for "`name` (line 88)".
pub fn bind(tokens: &[Token], mentions: &mut [Mention], subject: &mut Option<usize>) {
    for (at, token) in tokens.iter().enumerate() {
        let before = || tokens[..at].iter().rev().take(REACH);
        let after = || tokens[at + 1..].iter().take(REACH);
        match token {
            Token::Lines(lines) => {
                let is_of = matches!(after().next(), Some(Token::Word(Cue::In)));
                let next = neighbour(after(), |token| matches!(token, Token::Word(Cue::In | Cue::Filler)));
                let next = next.filter(|next| is_of && mentions[*next].target == Target::Path);
                let owner = next.or_else(|| neighbour(before(), leads_to_lines));
                if let Some(owner) = owner.filter(|owner| mentions[*owner].lines.is_none()) {
                    mentions[owner].lines = Some(lines.clone());
                    if mentions[owner].target != Target::Path && mentions[owner].file.is_none() {
                        mentions[owner].file = *subject;
                    }
                }
            }
            Token::Mention(index) if mentions[*index].target == Target::Path => {
                *subject = Some(*index);
                let is_placed = before().take_while(|token| leads_to_file(token)).any(|token| {
                    matches!(token, Token::Word(Cue::In | Cue::See) | Token::Open | Token::Dash)
                });
                let name = neighbour(before(), leads_to_file).filter(|_| is_placed);
                if let Some(name) = name.filter(|name| mentions[*name].target != Target::Path) {
                    mentions[name].file = Some(*index);
                }
            }
            Token::Mention(index) if mentions[*index].file.is_none() => {
                let file =
                    neighbour(before(), leads_to_name).filter(|file| mentions[*file].target == Target::Path);
                let is_plain = !matches!(mentions[*index].claim, Claim::Makes | Claim::Fills);
                mentions[*index].file = file.filter(|_| is_plain);
            }
            _ => {}
        }
    }
}

/// The next mention, if only such tokens come before it.
fn neighbour<'a>(
    mut tokens: impl Iterator<Item = &'a Token>,
    is_between: fn(&Token) -> bool,
) -> Option<usize> {
    match tokens.find(|token| !is_between(token))? {
        Token::Mention(index) => Some(*index),
        _ => None,
    }
}

/// "`file`, at line 88".
fn leads_to_lines(token: &Token) -> bool {
    use Cue::*;
    matches!(
        token,
        Token::Open | Token::Comma | Token::Dash | Token::Word(In | For | Around | Filler | Existing)
    )
}

/// "`name` is defined in `file`".
fn leads_to_file(token: &Token) -> bool {
    use Cue::*;
    matches!(token, Token::Open | Token::Dash | Token::Lines(_) | Token::Word(In | Filler | See | Existing))
}

/// "`file` already has the function `name`".
fn leads_to_name(token: &Token) -> bool {
    use Cue::*;
    matches!(
        token,
        Token::Open | Token::Close | Token::Dash | Token::Lines(_) | Token::Word(Has | Filler | Existing)
    )
}
