//! How alike two texts or two blocks are, from 0 to 1.

use super::blocks::{Document, Kind, mix};
use crate::diff;

/// Above this, two new texts are wordings of one thing.
const RIVALS: f32 = 0.6;
/// So many letters are enough to relate "retry" and "retries".
const STEM: usize = 4;

/// A longer block is told by its first bytes.
pub const SAMPLE: usize = 16 << 10;

/// Whether a large text has so little left of the old one that its blocks cannot be matched within the
/// budget. A few excerpts tell that much sooner than an attempt.
pub fn is_sweeping_rewrite(old: &str, new: &str) -> bool {
    const LARGE: usize = 768 << 10;
    const EXCERPTS: usize = 6;
    const EXCERPT_BYTES: usize = 32;
    let is_new = |part: &[u8]| {
        memchr::memmem::find(old.as_bytes(), &part[part.len() / 2..][..EXCERPT_BYTES]).is_none()
    };
    new.len() > LARGE && new.as_bytes().chunks_exact(new.len() / EXCERPTS).all(is_new)
}

/// Sorted hashes.
#[derive(Default)]
pub struct Bag(Vec<u64>);

impl Bag {
    fn new(mut hashes: Vec<u64>) -> Self {
        hashes.sort_unstable();
        Self(hashes)
    }

    /// Each word counts once by its stem and once in full.
    pub fn of_words(text: &str) -> Self {
        let hashes = |word: &str| {
            let add = |hash, letter: char| mix(hash, letter.to_ascii_lowercase().into());
            let mut letters = word.chars();
            let stem = letters.by_ref().take(STEM).fold(1, add);
            [stem, !letters.fold(stem, add)]
        };
        let words = diff::words(&text[..text.floor_char_boundary(SAMPLE)])
            .filter(|word| word.starts_with(char::is_alphanumeric));
        Self::new(words.flat_map(hashes).collect())
    }

    pub fn is_rival_of(&self, other: &Self) -> bool {
        self.likeness(other) > RIVALS
    }

    /// The Dice coefficient.
    fn likeness(&self, other: &Self) -> f32 {
        // Each step waits for the one before it, so a second walk over other hashes costs next to nothing.
        let [(low, high), (other_low, other_high)] =
            [self, other].map(|bag| bag.0.split_at(bag.0.partition_point(|hash| *hash < 1 << 63)));
        let (lows, mut highs) = (comparing(low, other_low), comparing(high, other_high));
        let mut shared = 0;
        for is_shared in lows {
            shared += usize::from(is_shared) + usize::from(highs.next() == Some(true));
        }
        shared += highs.filter(|is_shared| *is_shared).count();
        2.0 * shared as f32 / (self.0.len() + other.0.len()).max(1) as f32
    }
}

/// Walks along two sorted lists, and says at each step whether both have the hash.
fn comparing(one: &[u64], other: &[u64]) -> impl Iterator<Item = bool> {
    let (mut left, mut right) = (0, 0);
    std::iter::from_fn(move || {
        let (a, b) = (one.get(left)?, other.get(right)?);
        (left, right) = (left + usize::from(a <= b), right + usize::from(b <= a));
        Some(a == b)
    })
}

/// A block's words, and the keys of the blocks under it or the words of its rows.
pub struct Profile {
    words: Bag,
    descendants: Bag,
}

impl Profile {
    pub fn of(document: &Document, index: usize) -> Self {
        let block = &document[index];
        let descendants = match block.kind {
            // A new column changes the key of every row.
            Kind::Table => Bag::of_words(&document.text[block.body.end..document[block.end - 1].body.end]),
            _ => Bag::new(document.blocks[index + 1..block.end].iter().map(|block| block.key).collect()),
        };
        Self { words: Bag::of_words(document.body(index)), descendants }
    }

    pub fn size(&self) -> usize {
        self.words.0.len() + self.descendants.0.len()
    }

    pub fn likeness(&self, other: &Self) -> f32 {
        let words = self.words.likeness(&other.words);
        if self.descendants.0.is_empty() || other.descendants.0.is_empty() {
            return words;
        }
        words.midpoint(self.descendants.likeness(&other.descendants))
    }
}
