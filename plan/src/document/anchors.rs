//! Places in the text that move with it: of requests, comments, locks and suggestions.

use indexmap::IndexMap;
use ropey::Rope;
use serde::{Deserialize, Serialize};

use super::lost::{Edited, Lost};
use crate::{
    event::AnchorKey,
    text::{Edges, Mapping, Range},
};

/// Past this many, the anchor that lost its text first no longer returns with it.
const MOST_LOST: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchors {
    /// They lie side by side in memory, and an edit only compares and shifts those that it does not touch.
    #[serde(with = "indexmap::map::serde_seq")]
    ranges: IndexMap<AnchorKey, Range>,
    /// Oldest first.
    #[serde(with = "indexmap::map::serde_seq")]
    lost: IndexMap<AnchorKey, Lost>,
}

impl Anchors {
    pub fn get(&self, key: &AnchorKey) -> Option<Range> {
        self.ranges.get(key).copied()
    }

    pub fn set(&mut self, key: AnchorKey, range: Range) {
        self.lost.shift_remove(&key);
        self.ranges.insert(key, range);
    }

    pub fn remove(&mut self, key: &AnchorKey) {
        self.lost.shift_remove(key);
        self.ranges.swap_remove(key);
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&AnchorKey, Range)> {
        self.ranges.iter().map(|(key, range)| (key, *range))
    }

    /// Carries them all through an edit of this text. Gives those that it may have touched, with where they were.
    pub fn follow(&mut self, text: &Rope, mapping: &Mapping<'_>) -> Vec<(AnchorKey, Range)> {
        let Some((old, new)) = mapping.span() else { return Vec::new() };
        let mut touched = Vec::new();
        for (key, range) in self.ranges.iter_mut().filter(|(_, range)| range.to >= old.from) {
            if range.from > old.to {
                *range = Range::sized(range.from - old.to + new.to, range.len());
            } else {
                touched.push((key.clone(), *range));
                *range = mapping.range(*range, Edges::Closed);
            }
        }
        for (key, range) in touched.iter().filter(|(key, _)| !matches!(key, AnchorKey::Suggestion(_))) {
            if let Some(lost) = Lost::of(text, *range, mapping)
                && !self.lost.get(key).is_some_and(|earlier| earlier.includes(&lost))
            {
                self.lost.insert(key.clone(), lost);
            }
        }
        self.lost.drain(..self.lost.len().saturating_sub(MOST_LOST));
        touched
    }

    /// Those whose text the edit that gave this text has brought back, with where it is.
    pub fn returned(&self, text: &Rope, mapping: &Mapping<'_>) -> Vec<(AnchorKey, Range)> {
        let edited = Edited::new(text, mapping);
        let find =
            |(key, lost): (&AnchorKey, &Lost)| Some((key.clone(), lost.find(&edited, self.get(key)?)?));
        self.lost.iter().filter_map(find).collect()
    }
}
