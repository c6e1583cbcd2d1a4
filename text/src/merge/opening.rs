//! How a line of markdown begins, for callers that look at a few lines and not at a whole text.

use super::{
    blocks::{self, Kind},
    numbering,
};
use crate::Bytes;

/// In bytes of the line. All before `content` is ASCII, so they are code points too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Opening {
    pub indent: usize,
    /// The digits of a numbered item.
    pub number: Option<Bytes>,
    /// After the bullet, number or `#` signs, and after the checkbox.
    pub content: usize,
}

impl Opening {
    /// Of the first line of a text. None if that is blank.
    pub fn of(text: &str) -> Option<Self> {
        let line = blocks::lines(text).next().filter(|line| !line.content.is_empty())?;
        let (kind, marker) = blocks::classify(line, None);
        Some(Self {
            indent: line.indent,
            number: (kind == Kind::Item { numbered: true }).then(|| numbering::digits(text)),
            content: line.indent + marker + blocks::checkbox_len(kind, &line.content[marker..]),
        })
    }

    /// A line without its indentation, marker and checkbox.
    pub fn content_of(line: &str) -> &str {
        Self::of(line).map_or("", |opening| &line[opening.content..])
    }
}
