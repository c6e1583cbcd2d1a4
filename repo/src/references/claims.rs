//! What the words around a mention say of it: that the plan makes it, that it exists, or neither.

use super::{
    cues::Cue,
    mention::{Claim, Mention, Target, Token},
};

/// How many words a verb reaches over, and how many tokens after a mention can still be about it.
const REACH: usize = 14;
/// How many words "for example" reaches over, and how many "no".
const DOUBT_REACH: usize = 5;
const DENIAL_REACH: usize = 4;

/// What has been read of a sentence so far.
#[derive(Clone, Copy, Default)]
struct Sentence {
    verb: Option<Cue>,
    preposition: Option<Cue>,
    /// Words since the verb.
    distance: usize,
    /// The last cue that was no filler.
    last: Option<Cue>,
    denial_left: usize,
    doubt_left: usize,
    is_conditional: bool,
}

impl Sentence {
    fn hear(&mut self, cue: Cue) {
        use Cue::*;
        if !matches!(cue, Filler | And | Or) {
            self.denial_left = self.denial_left.saturating_sub(1);
            self.doubt_left = self.doubt_left.saturating_sub(1);
            self.distance += 1;
            self.last = Some(cue);
        }
        let is_making = matches!(self.verb, Some(Create | New | Add | Write | Extract));
        match cue {
            Not => self.denial_left = DENIAL_REACH,
            Example => self.doubt_left = DOUBT_REACH,
            If => self.is_conditional = true,
            Or if self.last.is_none() => self.doubt_left = 1,
            From if !matches!(self.verb, Some(Move | Extract | Remove)) => self.begin(See),
            Of => self.preposition = Some(For),
            AsToday => self.preposition = Some(To),
            In | To | From | For => self.preposition = Some(cue),
            // "Create or update", "a new update handler", "modify the tests".
            Edit | Remove | See | Use | Has | Move if is_making && self.distance <= 1 => {}
            Write if self.verb.is_some() && self.distance <= 3 => {}
            New | Create | Add | Write | Move | Extract | Edit | Remove | Existing | See | Use | Has => {
                self.begin(cue)
            }
            _ => {}
        }
    }

    fn begin(&mut self, verb: Cue) {
        (self.verb, self.preposition, self.distance) = (Some(verb), None, 0);
    }

    fn is_direct(&self) -> bool {
        self.distance <= 1
    }

    fn hedge(&self) -> Option<Claim> {
        let doubt = (self.doubt_left > 0 || self.is_conditional).then_some(Claim::Doubts);
        (self.denial_left > 0).then_some(Claim::Denies).or(doubt)
    }

    fn of_path(&self) -> Option<Claim> {
        use Cue::*;
        Some(match (self.verb.filter(|_| self.distance <= REACH)?, self.preposition) {
            (Create | New | Add, None) if self.distance <= 4 => Claim::Makes,
            (Move | Extract, Some(To)) => Claim::Makes,
            (Create | New, Some(In)) if self.is_direct() => Claim::Makes,
            (Write, None) if self.is_direct() => Claim::Fills,
            (Create | New | Add, None) | (Create | Write | New, Some(To)) | (Move, Some(For)) => Claim::Fills,
            (Create | New | Add | Write | Extract, Some(In)) => Claim::Fills,
            (Add, Some(To)) => Claim::Extends,
            (Extract, Some(From)) => Claim::Refers,
            (Edit | Existing | Move | Remove, None) if self.distance <= 2 => Claim::Exists,
            (Edit | Existing | Move | Remove, Some(In | From)) => Claim::Exists,
            (Edit, Some(To)) if self.is_direct() => Claim::Exists,
            (See, _) if self.distance <= 4 => Claim::Refers,
            (Use | Has, _) | (Edit, Some(To | For)) => Claim::Uses,
            _ => return None,
        })
    }

    fn of_name(&self) -> Option<Claim> {
        use Cue::*;
        if self.last == Some(In) {
            return Some(Claim::Refers);
        }
        Some(match (self.verb.filter(|_| self.distance <= REACH)?, self.preposition) {
            (Create | New | Add | Extract, None) | (Move | Extract, Some(To)) => Claim::Makes,
            (Write, None) if self.distance <= 2 => Claim::Makes,
            (Create | New | Write | Move, Some(For | To)) => Claim::Fills,
            (Add, Some(To)) if self.last == Some(To) => Claim::Refers,
            (Edit | Existing | Move | Remove, None) if self.is_direct() => Claim::Exists,
            (See, None) if self.is_direct() => Claim::Refers,
            (Use, None) if self.distance <= 2 => Claim::Uses,
            (Add | Edit, Some(To | For)) => Claim::Uses,
            _ => return None,
        })
    }

    /// `context` is what a heading, a table or the start of a list says.
    fn weigh(&self, said: Option<Claim>, remark: Option<(Claim, bool)>, context: Claim) -> Claim {
        let direct = said.filter(|_| self.is_direct());
        let is_made = remark == Some((Claim::Makes, true)) || direct == Some(Claim::Makes);
        match (self.hedge(), remark.map(|(claim, _)| claim)) {
            _ if is_made && self.denial_left == 0 => Claim::Makes,
            (Some(hedge), _) | (_, Some(hedge @ (Claim::Doubts | Claim::Denies))) => hedge,
            (_, remark) => {
                let overriding = matches!(context, Claim::Makes | Claim::Doubts).then_some(context);
                let listed = if remark == Some(Claim::Makes) { Claim::Fills } else { context };
                let listed = (context == Claim::Exists).then_some(listed);
                let direct = direct.filter(|claim| *claim != Claim::Fills);
                direct.or(overriding).or(said).or(listed).or(remark).unwrap_or(context)
            }
        }
    }
}

/// Gives each mention of a passage its claim. `columns` are those of the table that it is a row of.
pub fn read(tokens: &[Token], mentions: &mut [Mention], inherited: Claim, columns: &[Claim]) {
    let row = if columns.is_empty() { None } else { of_row(tokens) };
    let (mut sentence, mut outer, mut column, mut words) = (Sentence::default(), None, 0, 0);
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
            Token::Dash => sentence.denial_left = 0,
            Token::Arrow => {
                sentence.begin(Cue::Move);
                (sentence.preposition, sentence.distance) = (Some(Cue::To), 2);
            }
            Token::Mention(index) => {
                let remark = remark(&tokens[at + 1..tokens.len().min(at + 1 + REACH)], mentions);
                let of_column = columns.get(column).copied().filter(|claim| *claim != Claim::Silent);
                let context = row.or(of_column).unwrap_or(inherited);
                let mention = &mut mentions[*index];
                let is_path = mention.target == Target::Path;
                // What is said of a list is said of what its items begin with, not of all that they mention.
                let is_listed = if is_path { words <= 2 } else { words == 0 && context == Claim::Makes };
                let context = if is_listed || context == Claim::Doubts { context } else { Claim::Silent };
                let said = if is_path { sentence.of_path() } else { sentence.of_name() };
                let is_present = !is_path && said == Some(Claim::Uses) && is_used_today(tokens, at);
                let said = if is_present { Some(Claim::Exists) } else { said };
                mention.claim = sentence.weigh(said, remark, context);
                sentence.distance += usize::from(!is_path && sentence.distance == 0);
                sentence.last = None;
            }
            Token::Code => (sentence.distance, sentence.last) = (sentence.distance + 1, None),
            Token::Comma | Token::Lines(_) => {}
        }
    }
}

/// "It already calls X", or "Call X, as it does today".
fn is_used_today(tokens: &[Token], at: usize) -> bool {
    let rest =
        tokens[at..].iter().take(REACH).take_while(|token| !matches!(token, Token::Stop | Token::Cell));
    matches!(tokens[..at], [.., Token::Word(Cue::Existing), Token::Word(Cue::Use)])
        || rest.filter_map(cue).find(|cue| matches!(cue, Cue::AsToday | Cue::And | Cue::Use))
            == Some(Cue::AsToday)
}

/// What a cell such as "Create", or one that begins with "New" or "Modify", says of its row.
fn of_row(tokens: &[Token]) -> Option<Claim> {
    tokens.split(|token| matches!(token, Token::Cell)).find_map(|cell| {
        match cell.split(|token| matches!(token, Token::Dash)).next()? {
            label @ ([_] | [_, _]) => {
                Some(of_label(label)).filter(|it| matches!(it, Claim::Makes | Claim::Exists))
            }
            [Token::Word(Cue::New | Cue::Create), ..] => Some(Claim::Fills),
            [Token::Word(Cue::Edit), ..] => Some(Claim::Extends),
            _ => None,
        }
    })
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
        (Not, _) | (Other, Some(Not)) if matches!(clause.first(), Some(Token::Word(_))) => Claim::Denies,
        (If | Or | Example, _) => Claim::Doubts,
        (Not, _) if is_bracketed => Claim::Doubts,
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

/// Whether it says little besides its cues.
fn is_label(tokens: &[Token]) -> bool {
    let is_content = |token: &&Token| {
        matches!(token, Token::Word(Cue::Other | Cue::Write) | Token::Mention(_) | Token::Code)
    };
    let adds = tokens.iter().any(|token| matches!(token, Token::Word(Cue::Add)));
    tokens.iter().filter(is_content).count() <= if adds { 0 } else { 2 }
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
    of_heading(last).unwrap_or(Claim::Silent)
}
