//! Places in the text that move with it: of requests, comments, locks and suggestions.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{
    event::AnchorKey,
    text::{Edges, Mapping, Range},
};

/// They lie side by side in memory, and an edit only compares and shifts those that it does not touch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchors(#[serde(with = "indexmap::map::serde_seq")] IndexMap<AnchorKey, Range>);

impl Anchors {
    pub fn get(&self, key: &AnchorKey) -> Option<Range> {
        self.0.get(key).copied()
    }

    pub fn set(&mut self, key: AnchorKey, range: Range) {
        self.0.insert(key, range);
    }

    pub fn remove(&mut self, key: &AnchorKey) {
        self.0.swap_remove(key);
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&AnchorKey, Range)> {
        self.0.iter().map(|(key, range)| (key, *range))
    }

    /// Carries them all through an edit. Gives those that it may have touched, with where they were.
    pub fn follow(&mut self, mapping: &Mapping<'_>) -> Vec<(AnchorKey, Range)> {
        let (Some(first), Some(last)) = (mapping.splices().first(), mapping.splices().last()) else {
            return Vec::new();
        };
        let mut touched = Vec::new();
        for (key, range) in self.0.iter_mut().filter(|(_, range)| range.to >= first.old.from) {
            if range.from > last.old.to {
                *range = Range::sized(range.from - last.old.to + last.new.to, range.len());
            } else {
                touched.push((key.clone(), *range));
                *range = mapping.range(*range, Edges::Closed);
            }
        }
        touched
    }
}
