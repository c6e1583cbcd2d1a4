//! What is read off a plan, before the tree is looked at.

use planseat_text::Bytes;

use super::{Kind, Reference, Status, cues::Cue};

pub struct Reading<'a> {
    pub text: &'a str,
    pub mentions: Vec<Mention>,
    pub code_blocks: Vec<&'a str>,
}

impl Reading<'_> {
    /// Nothing is known of it yet.
    pub fn reference(&self, mention: &Mention, kind: Kind) -> Reference {
        Reference {
            text: self.text[mention.bytes.clone()].into(),
            line: 0,
            range: Default::default(),
            kind,
            status: Status::Unknown,
            path: None,
            sought: None,
            lines: None,
            candidates: Vec::new(),
            nearest: None,
            cause: None,
            fix: None,
        }
    }

    /// A mention's text, with a part of it replaced.
    pub fn rewritten(&self, mention: &Mention, part: &Bytes, new: &str) -> Option<String> {
        let (before, after) = (mention.bytes.start..part.start, part.end..mention.bytes.end);
        Some(format!("{}{new}{}", self.text.get(before)?, self.text.get(after)?))
    }
}

/// Text that may be a reference. Whether it is one can depend on the tree.
pub struct Mention {
    pub bytes: Bytes,
    /// The part that is the path, or the last word of the name.
    pub core: Bytes,
    pub target: Target,
    pub form: Form,
    pub lines: Option<Lines>,
    pub claim: Claim,
    /// For a name, the mention of the file that it is said to be in.
    pub file: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Path,
    /// One word, such as `Makefile` or `start_mailer`.
    Word,
    /// `name()` or `Type::name`.
    Name,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Code,
    Link,
    Prose,
}

#[derive(Clone)]
pub struct Lines {
    pub first: usize,
    pub last: usize,
    /// Where the numbers are written.
    pub bytes: Bytes,
    /// As in "around line 88".
    pub is_rough: bool,
}

/// What the plan says of a mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// "Create X".
    Makes,
    /// "Implement the parser in X", which may or may not exist.
    Fills,
    /// "Modify X".
    Exists,
    /// "Add a section to X".
    Extends,
    /// "See X", which is also said of files elsewhere.
    Refers,
    /// "Call X", which is also said of a library's functions.
    Uses,
    /// "For example X", or "X, if there is one".
    Doubts,
    /// "There is no X".
    Denies,
    Silent,
}

#[derive(Clone)]
pub enum Token {
    Word(Cue),
    Mention(usize),
    Lines(Box<Lines>),
    /// A code span that is no mention.
    Code,
    Open,
    Close,
    Comma,
    /// A colon or a dash.
    Dash,
    Arrow,
    /// The end of a sentence.
    Stop,
    /// The end of a table's cell.
    Cell,
}
