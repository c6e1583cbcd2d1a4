//! Tells a save from an old buffer, and finds the text that the buffer was loaded with.
//!
//! A buffer that was loaded with an earlier text has none of the changes made to the file since. So that text
//! is the oldest from which no later change is in the save, provided that the save is more like it.

use ropey::Rope;

use super::{Step, SyncedFile, distance};
use crate::{
    ids::ActorId,
    text::{Range, Replacement, diff},
};

/// Text that was cut and pasted back makes a few texts in a row look wrong.
const MOST_MISSES: usize = 4;
/// Two diffs may place the same change this far apart, besides its own length.
const SLACK: usize = 4;
/// How many characters two new lines may have in common by chance.
const LIKE_LINES: usize = 200;

impl SyncedFile {
    /// The earlier text that a save was made from. None if that is the latest.
    ///
    /// Whoever takes back only their own saves means to, so only others' changes make a buffer old.
    /// `unread` are the digests of texts that nobody can have loaded.
    pub fn loaded_text(&self, saved: &str, by: &ActorId, unread: &[String]) -> Option<String> {
        let mut first = self.steps.iter().position(|step| step.by.as_ref() != Some(by))? + 1;
        let latest = self.text();
        let changes = diff::replacements(&latest, saved);
        let (texts, nearest) = (vec![self.text.clone()], distance(&latest, saved));
        let mut search = Search { file: self, texts, latest, saved, changes, best: None, nearest };

        let is_unread =
            |step: &&Step| step.by.is_none() && unread.iter().any(|it| it.starts_with(&step.digest));
        let last_read = self.steps.iter().take_while(is_unread).count();
        if last_read > 0 {
            // Its own new line may be much like one that it lacks, and so the save more like a later text.
            search.nearest += LIKE_LINES;
            match search.fits(last_read) && search.best.is_some() {
                true => first = last_read,
                false => search.nearest = nearest,
            }
        }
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
        search.best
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
    best: Option<String>,
    /// How far that is from the save, or else the latest is.
    nearest: usize,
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
        let distance = distance(&text, self.saved);
        if distance < self.nearest {
            (self.best, self.nearest) = (Some(text), distance);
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
