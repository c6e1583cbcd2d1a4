//! How alike two texts or two blocks are, from 0 to 1.

use std::hash::{BuildHasher, RandomState};

use super::blocks::{Document, Kind, mix};
use crate::diff;

/// Above this, two new texts are wordings of one thing.
const RIVALS: f32 = 0.6;
/// So many letters are enough to relate "retry" and "retries".
const STEM: usize = 4;
const MOST_SPARE_SLOTS: usize = 16 << 10;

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

/// Hashes that all differ, and are never zero.
#[derive(Default)]
pub struct Bag(Vec<u64>);

impl Bag {
    fn new(mut hashes: Vec<u64>) -> Self {
        hashes.sort_unstable();
        // A repeat is told apart by how many came before it.
        let (mut last, mut repeats) = (0, 0);
        for hash in &mut hashes {
            repeats = u64::from(std::mem::replace(&mut last, *hash) == *hash) * (repeats + 1);
            *hash = mix(*hash, repeats) | 1;
        }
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
        Table::of(self).likeness(other) > RIVALS
    }
}

/// A bag as a hash table, so sparse that a search seldom needs a second look. Zero is an empty slot.
struct Table {
    slots: Vec<u64>,
    len: usize,
    /// It is random, so that no text can crowd its words into one place. No result depends on it.
    factor: u64,
}

impl Table {
    fn of(bag: &Bag) -> Self {
        let (len, factor) = (bag.0.len(), RandomState::new().hash_one(()) | 1);
        let slots = vec![0; (2 * len + MOST_SPARE_SLOTS.min(14 * len)).next_power_of_two()];
        let mut table = Self { slots, len, factor };
        for &hash in &bag.0 {
            let slot = table.slot_for(hash);
            table.slots[slot] = hash;
        }
        table
    }

    /// The one that holds the hash, or else an empty one.
    fn slot_for(&self, hash: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = (hash.wrapping_mul(self.factor) >> 40) as usize & mask;
        // One test for both cases, which a processor can predict although it cannot tell them apart.
        while self.slots[slot].min(self.slots[slot] ^ hash) != 0 {
            slot = (slot + 1) & mask;
        }
        slot
    }

    /// The Dice coefficient.
    fn likeness(&self, other: &Bag) -> f32 {
        let shared = other.0.iter().filter(|&&hash| self.slots[self.slot_for(hash)] == hash).count();
        2.0 * shared as f32 / (self.len + other.0.len()).max(1) as f32
    }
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

    /// For comparing it with many others.
    pub fn likeness(&self) -> impl Fn(&Self) -> f32 {
        let (words, descendants) = (Table::of(&self.words), Table::of(&self.descendants));
        move |other| {
            let of_words = words.likeness(&other.words);
            if descendants.len == 0 || other.descendants.0.is_empty() {
                return of_words;
            }
            of_words.midpoint(descendants.likeness(&other.descendants))
        }
    }
}
