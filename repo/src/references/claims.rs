//! What the words around a mention say of it: that the plan makes it, that it exists, or neither.

use super::{
    cues::Cue,
    mention::{Claim, Mention, Target, Token},
};

/// How many words a verb reaches over, and how many tokens after a mention can still be about it.
const REACH: usize = 14;
/// How many words "no" or "for example" reaches over.
const DOUBT_REACH: usize = 5;

/// What has been read of a sentence so far.
#[derive(Clone, Copy, Default)]
struct Sentence {
    verb: Option<Cue>,
    preposition: Option<Cue>,
    /// Words since the verb.
    distance: usize,
    doubt_left: usize,
    is_conditional: bool,
}

impl Sentence {
    fn hear(&mut self, cue: Cue) {
        use Cue::*;
        if !matches!(cue, Filler | And | Or) {
            self.doubt_left = self.doubt_left.saturating_sub(1);
            self.distance += 1;
        }
        let is_making = matches!(self.verb, Some(Create | New | Add | Write | Extract));
        match cue {
            Example | Not => self.doubt_left = DOUBT_REACH,
            If => self.is_conditional = true,
            In | To | For if self.distance > 1 || cue != For => self.preposition = Some(cue),
            // "Create or update", "a new update handler", "modify the tests".
            Edit | Remove | See | Use | Has | Move if is_making && self.distance <= 1 => {}
            Write if self.verb.is_some() && self.distance <= 3 => {}
            New | Create | Add | Write | Move | Extract | Edit | Remove | Existing | See | Use | Has => {
                (self.verb, self.preposition, self.distance) = (Some(cue), None, 0);
            }
            _ => {}
        }
    }

    /// The claim, and whether the verb stands right before the mention.
    fn claim(&self) -> Option<(Claim, bool)> {
        use Cue::*;
        let is_direct = self.distance <= 1;
        let claim = match (self.verb.filter(|_| self.distance <= REACH)?, self.preposition) {
            (Create | New | Add, None) | (Create, Some(To)) | (Move | Extract, Some(To)) => Claim::Makes,
            (Create | New, Some(In)) if is_direct => Claim::Makes,
            (Write, None) if is_direct => Claim::Fills,
            (Create | New | Add | Write | Extract, Some(In)) | (Write | New, Some(To)) => Claim::Fills,
            (Move, Some(For)) => Claim::Fills,
            (Add, Some(To)) => Claim::Refers,
            (Edit | Existing | Move | Remove, None) if self.distance <= 2 => Claim::Exists,
            (Edit | Existing | Move | Remove, Some(In)) => Claim::Exists,
            (Edit, Some(To)) if is_direct => Claim::Exists,
            (See, _) if self.distance <= 4 => Claim::Refers,
            (Use | Has, _) | (Edit, Some(To | For)) => Claim::Uses,
            _ => return None,
        };
        Some((claim, is_direct))
    }
}

/// Gives each mention of a passage its claim. `columns` are those of the table that it is a row of.
pub fn read(tokens: &[Token], mentions: &mut [Mention], inherited: Claim, columns: &[Claim]) {
    let cells = tokens.split(|token| matches!(token, Token::Cell));
    let labels = cells.filter(|cell| !columns.is_empty() && cell.len() <= 3).map(of_label);
    let row = labels.into_iter().find(|claim| matches!(claim, Claim::Makes | Claim::Exists));
    let (mut sentence, mut outer, mut column) = (Sentence::default(), None, 0);
    // Whether only labels and other paths have come so far, as in an item of a list of files.
    let mut words = 0;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Word(cue) => {
                sentence.hear(*cue);
                words += usize::from(!matches!(cue, Cue::Filler | Cue::And));
            }
            Token::Stop => (sentence, outer) = (Sentence::default(), None),
            Token::Cell => (sentence, outer, column, words) = (Sentence::default(), None, column + 1, 0),
            Token::Open => outer = Some(sentence),
            Token::Close => sentence = outer.take().unwrap_or(sentence),
            Token::Arrow => {
                sentence =
                    Sentence { verb: Some(Cue::Move), preposition: Some(Cue::To), distance: 2, ..sentence };
            }
            Token::Mention(index) => {
                let after = &tokens[at + 1..tokens.len().min(at + 1 + REACH)];
                let (remark, said) = (remark(after, mentions), sentence.claim());
                let of_column = columns.get(column).copied().filter(|claim| *claim != Claim::Silent);
                let is_path = mentions[*index].target == Target::Path;
                let context = row.or(of_column).unwrap_or(inherited);
                // What a heading says of its files is not said of everything that is mentioned under it.
                let applies = (words <= 2 && is_path) || context == Claim::Doubts;
                let context = if applies { context } else { Claim::Silent };
                mentions[*index].claim = match (said, remark) {
                    (_, Some((Claim::Makes, true))) | (Some((Claim::Makes, true)), _)
                        if sentence.doubt_left == 0 =>
                    {
                        Claim::Makes
                    }
                    _ if sentence.doubt_left > 0 || sentence.is_conditional => Claim::Doubts,
                    (_, Some((Claim::Doubts, _))) => Claim::Doubts,
                    (Some((claim, true)), _) if claim != Claim::Fills => claim,
                    _ if matches!(context, Claim::Makes | Claim::Doubts) => context,
                    (Some((claim, _)), _) => claim,
                    _ if context == Claim::Exists => context,
                    (None, Some((claim, _))) => claim,
                    (None, None) => context,
                };
                // A second thing in "add `name` to `file`" is not right after the verb.
                if !is_path {
                    sentence.distance += usize::from(sentence.distance == 0);
                }
            }
            Token::Code => sentence.distance += 1,
            Token::Comma | Token::Dash | Token::Lines(_) => {}
        }
    }
}

/// What the words after a mention say of it, and whether they are a tag such as "(new)".
fn remark(after: &[Token], mentions: &[Mention]) -> Option<(Claim, bool)> {
    use Cue::*;
    let is_path = |token: &Token| matches!(token, Token::Mention(at) if mentions[*at].target == Target::Path);
    let end = after.iter().position(|token| matches!(token, Token::Stop | Token::Cell) || is_path(token));
    let clause = &after[..end.unwrap_or(after.len())];
    let cues = || clause.iter().filter_map(cue).filter(|cue| *cue != Filler);
    let (first, second) = (cues().next(), cues().nth(1));
    let is_bracketed = matches!(clause.first(), Some(Token::Open));
    let is_apart = is_bracketed || matches!(clause.first(), Some(Token::Dash | Token::Comma));
    if is_bracketed {
        let inside = || clause.iter().take_while(|token| !matches!(token, Token::Close)).filter_map(cue);
        if inside().take(3).any(|cue| matches!(cue, New | Create)) {
            return Some((Claim::Makes, inside().count() <= 4 || first != Some(Add)));
        }
    }
    let is_passive = matches!(clause.first(), Some(Token::Word(Filler | To)));
    let claim = match (first?, second) {
        (If | Or | Not | Example, _) if is_apart || first != Some(Not) => Claim::Doubts,
        (Other | Filler, Some(Not)) | (Not, _) => Claim::Doubts,
        _ if cues().take(6).any(|cue| cue == If) && is_apart => Claim::Doubts,
        (New | Create, _) if is_apart || is_passive => return Some((Claim::Makes, second.is_none())),
        (To, Some(Create)) => Claim::Makes,
        (Add | Write, _) if is_apart || is_passive => Claim::Fills,
        (Existing, _) => Claim::Exists,
        (Edit | Remove, _) if is_apart => Claim::Exists,
        (Has, _) => Claim::Refers,
        _ => return None,
    };
    Some((claim, false))
}

fn cue(token: &Token) -> Option<Cue> {
    match token {
        Token::Word(cue) => Some(*cue),
        _ => None,
    }
}

/// What a label such as "Files to create" says of the files that it introduces.
pub fn of_label(tokens: &[Token]) -> Claim {
    use Cue::*;
    let has = |wanted: &[Cue]| tokens.iter().filter_map(cue).any(|cue| wanted.contains(&cue));
    match (has(&[New, Create, Add]), has(&[Edit, Existing, Remove])) {
        _ if has(&[Example, If, Not]) => Claim::Doubts,
        (true, true) => Claim::Fills,
        (true, false) => Claim::Makes,
        (false, true) => Claim::Exists,
        (false, false) if has(&[See]) => Claim::Refers,
        (false, false) => Claim::Silent,
    }
}

fn is_label(tokens: &[Token]) -> bool {
    let is_content =
        |token: &&Token| matches!(token, Token::Word(Cue::Other) | Token::Mention(_) | Token::Code);
    tokens.iter().filter(is_content).count() <= 2
}

/// None if it leaves standing what the headings above it say. "Task 3: add retries" is about no list of files.
pub fn of_heading(tokens: &[Token]) -> Option<Claim> {
    match of_label(tokens) {
        Claim::Silent => None,
        claim if is_label(tokens) => Some(claim),
        Claim::Makes => Some(Claim::Fills),
        _ => Some(Claim::Silent),
    }
}

/// What a passage says of a list that follows it.
pub fn of_lead(tokens: &[Token]) -> Claim {
    let last = tokens.rsplit(|token| matches!(token, Token::Stop)).next().unwrap_or_default();
    match of_label(last) {
        claim if is_label(last) => claim,
        Claim::Makes => Claim::Fills,
        Claim::Doubts => Claim::Doubts,
        _ => Claim::Silent,
    }
}
