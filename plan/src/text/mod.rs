//! Text, and the operations that change it.

mod op;
mod range;

pub use op::{Op, Replacement, Splice};
pub use range::{Range, coalesce};
use ropey::Rope;
use sha2::{Digest, Sha256};

/// Names a text by its content.
pub fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

fn splice(text: &mut Rope, range: Range, inserted: &str) {
    if !range.is_empty() {
        text.remove(range.from..range.to);
    }
    if !inserted.is_empty() {
        text.insert(range.from, inserted);
    }
}
