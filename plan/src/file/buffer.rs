//! Tells a save from an old buffer, and finds the text that the buffer was loaded with.
//!
//! A buffer that was loaded with an earlier text has none of the changes made to the file since. So that text
//! is the oldest from which no later change is in the save, provided that the save is more like it.

use ropey::Rope;

use super::{SyncedFile, likeness::size};
use crate::{
    ids::ActorId,
    text::{Range, Replacement, diff},
};

/// Text that was cut and pasted back makes a few texts in a row look wrong.
const MOST_MISSES: usize = 4;
/// Two diffs may place the same change this far apart, besides its own length.
const SLACK: usize = 4;

impl SyncedFile {
    /// The earlier text that a save was made from. None if that is the latest.
    ///
    /// Whoever takes back only their own saves means to, so only others' changes make a buffer old.
    pub fn loaded_text(&self, saved: &str, by: &ActorId) -> Option<String> {
        let first = self.steps.iter().position(|step| step.by.as_ref() != Some(by))? + 1;
        let latest = self.text();
        let changes = diff::replacements(&latest, saved);
        let mut search =
            Search { file: self, texts: vec![self.text.clone()], latest, saved, changes, best: None };

        let (mut back, mut misses, mut fits, mut too_old) = (first, 0, None, None);
        while misses < MOST_MISSES {
            match search.fits(back) {
                true => (fits, too_old, misses) = (Some(back), None, 0),
                false => (too_old, misses) = (too_old.or(Some(back)), misses + 1),
            }
            if back == self.steps.len() {
                break;
            }
            back = self.steps.len().min(back + 1 + (back - first) / 4);
        }
        if let (Some(mut fits), Some(mut too_old)) = (fits, too_old) {
            while fits + 1 < too_old {
                let middle = fits.midpoint(too_old);
                *if search.fits(middle) { &mut fits } else { &mut too_old } = middle;
            }
        }
        search.best.map(|(_, text)| text)
    }
}

struct Search<'a> {
    file: &'a SyncedFile,
    /// By how many steps back they are.
    texts: Vec<Rope>,
    latest: String,
    saved: &'a str,
    /// From the latest text to the save.
    changes: Vec<Replacement>,
    /// The text that fits and is nearest to the save, if that is nearer than the latest.
    best: Option<(usize, String)>,
}

impl Search<'_> {
    /// Whether the save has none of the changes made since the text so many steps back.
    fn fits(&mut self, back: usize) -> bool {
        while self.texts.len() <= back {
            let mut text = self.texts[self.texts.len() - 1].clone();
            self.file.steps[self.texts.len() - 1].back.apply(&mut text);
            self.texts.push(text);
        }
        let text = String::from(&self.texts[back]);
        if !diff::replacements(&self.latest, &text).iter().all(|since| self.touches(since)) {
            return false;
        }
        let distance = super::distance(&text, self.saved);
        if distance < self.best.as_ref().map_or(size(&self.changes), |(nearest, _)| *nearest) {
            self.best = Some((distance, text));
        }
        true
    }

    /// Whether the save changes the latest text at that place.
    fn touches(&self, Replacement { range, text }: &Replacement) -> bool {
        let slack = SLACK + range.len().abs_diff(text.chars().count()).min(80);
        let near = Range::new(range.from.saturating_sub(slack), range.to + slack);
        let next = self.changes.partition_point(|change| change.range.to < near.from);
        self.changes.get(next).is_some_and(|change| change.range.from <= near.to)
    }
}
