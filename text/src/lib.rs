//! Text, and the operations that change it. It knows nothing of plans.

pub mod diff;
mod format;
mod mapping;
pub mod markdown;
pub mod merge;
mod op;
mod range;
pub mod reference;
mod rewording;
mod unified;

pub use format::{Format, NotText, decode, decode_verbatim, edited, normalize};
pub use mapping::{Edges, Mapping, carry};
pub use op::{Op, Replacement, Splice, replaced};
pub use range::{BadRange, Range, Unchanged, coalesce};
pub use rewording::reworded;
use ropey::Rope;
use sha2::{Digest, Sha256};
pub use unified::{unified, unified_by};

/// A stretch of a `str`, as opposed to a [`Range`] of code points.
pub type Bytes = std::ops::Range<usize>;

/// Names a text by its content.
pub fn digest(text: &str) -> String {
    digest_of_parts([text])
}

/// The same, for a text that is not in one piece.
pub fn digest_of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    hex::encode(parts.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize())
}

/// The range must lie within the text.
pub fn slice(text: &Rope, range: Range) -> String {
    text.slice(range.from..range.to).into()
}

/// The ranges must be in order, apart and within the text.
pub fn without(text: &Rope, ranges: impl IntoIterator<Item = Range>) -> Rope {
    let mut rest = text.clone();
    Op::deleting(text.len_chars(), ranges).apply(&mut rest);
    rest
}

/// At most `limit` code points of a text, with an ellipsis if that is not all.
pub fn excerpt(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

fn splice(text: &mut Rope, range: Range, inserted: &str) {
    if !range.is_empty() {
        text.remove(range.from..range.to);
    }
    if !inserted.is_empty() {
        text.insert(range.from, inserted);
    }
}

/// Turns byte offsets into code points, cheaply when they come roughly in order.
pub struct CodePoints<'a> {
    text: &'a str,
    byte: usize,
    position: usize,
}

impl<'a> CodePoints<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, byte: 0, position: 0 }
    }

    pub fn at(&mut self, byte: usize) -> usize {
        if byte >= self.byte {
            self.position += self.text[self.byte..byte].chars().count();
        } else {
            self.position -= self.text[byte..self.byte].chars().count();
        }
        self.byte = byte;
        self.position
    }

    pub fn range(&mut self, bytes: &Bytes) -> Range {
        Range::new(self.at(bytes.start), self.at(bytes.end))
    }
}

/// Stores a rope as a plain string.
pub mod rope_as_string {
    use ropey::Rope;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(text: &Rope, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(text)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rope, D::Error> {
        String::deserialize(deserializer).map(Rope::from)
    }
}
