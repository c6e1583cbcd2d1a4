//! Tells a save from an old buffer, and finds the text that the buffer was loaded with.
//!
//! A buffer that was loaded with an earlier text has none of the changes made to the file since. So that text
//! is the oldest from which no later change is in the save, provided that the save is more like it. Only new
//! words prove that a change was seen: two people often tick, renumber or delete the same thing.

use std::collections::HashSet;

use ropey::Rope;

use super::{Difference, Step, SyncedFile, distance, likeness::differing_characters};
use crate::{
    ids::ActorId,
    text::{Op, Range, Replacement, diff, replaced, slice},
};

/// Text that was cut and pasted back makes a few texts in a row look wrong.
const MOST_MISSES: usize = 4;
/// Two diffs may place the same change this far apart, besides its own length.
const SLACK: usize = 4;
/// How many characters two new lines may have in common by chance.
const LIKE_LINES: usize = 200 * (1 + REWORDING_WEIGHT);
/// How much more a changed word counts than a moved one.
const REWORDING_WEIGHT: usize = 2;
/// A tick or a mended typo writes no more bytes of letters than this.
const MOST_CHANCE_LETTERS: usize = 2;
/// How many of its own changes an agent is taken to remember.
const MOST_REMEMBERED: usize = 64;

/// Who saves, and what is known of what they have seen.
pub struct Saver<'a> {
    pub by: &'a ActorId,
    pub is_agent: bool,
    /// The digests of texts that nobody has read from the file.
    pub unread: &'a [String],
}

impl SyncedFile {
    /// How many of the file's last texts nobody has read.
    pub fn unread_count(&self, unread: &[String]) -> usize {
        let is_unread = |step: &&Step| !step.is_save && unread.iter().any(|it| it.starts_with(&step.digest));
        self.steps.iter().take_while(is_unread).count()
    }

    /// The earlier text that a save was made from. None if that is the latest, from which `save` leads to it.
    pub fn loaded_text(&self, save: &Difference<'_>, saver: &Saver<'_>) -> Option<String> {
        let is_own = |step: &Step| step.by.as_ref() == Some(saver.by);
        // Whoever takes back only their own saves means to.
        let first = self.steps.iter().position(|step| !(is_own(step) && step.is_save))? + 1;
        let (changes, nearest, unread) =
            (save.replacements(), weighted_distance(save), self.unread_count(saver.unread));
        let since_own = self.steps.iter().take_while(|step| !is_own(step)).count();
        let search = |remembers: Option<_>| Search {
            history: History {
                file: self,
                remembers,
                held: self.text.clone(),
                own: Vec::new(),
                texts: vec![self.text.clone()],
            },
            latest: save.old,
            saved: save.new,
            changes: &changes,
            // An agent that has read the file is often asked to fill in what the person has just added.
            must_restore: saver.is_agent && unread == 0,
            unread,
            may_share: if remembers.is_some() { self.steps.len() } else { since_own },
            best: None,
            nearest,
        };
        // An agent edits a file that it does not read, and later writes all of it from memory.
        let from_memory =
            || (saver.is_agent && self.steps.iter().any(is_own)).then(|| search(Some(saver.by)));
        search(None).run(first, unread).or_else(|| from_memory()?.run(first, 0))
    }
}

/// The file's earlier texts, worked out as far back as they are asked for.
struct History<'a> {
    file: &'a SyncedFile,
    /// An agent whose own changes stay in all of them.
    remembers: Option<&'a ActorId>,
    /// What the file really held at the oldest of them, and that agent's changes since.
    held: Rope,
    own: Vec<Op>,
    /// By how many steps back they are.
    texts: Vec<Rope>,
}

impl History<'_> {
    fn text(&mut self, back: usize) -> Option<String> {
        while self.texts.len() <= back {
            let (step, mut text) = (self.file.steps.get(self.texts.len() - 1)?, self.texts.last()?.clone());
            if self.remembers.is_some()
                && step.by.as_ref() == self.remembers
                && self.own.len() < MOST_REMEMBERED
            {
                self.own.insert(0, step.back.inverse(&self.held));
            } else {
                let mut op = step.back.clone();
                for own in &mut self.own {
                    (op, *own) = op.transform(own)?;
                }
                op.apply(&mut text);
            }
            step.back.apply(&mut self.held);
            self.texts.push(text);
        }
        Some(String::from(&self.texts[back]))
    }
}

struct Search<'a> {
    history: History<'a>,
    latest: &'a str,
    saved: &'a str,
    /// From the latest text to the save.
    changes: &'a [Replacement],
    /// A text counts only if the save has some of it back as it was, with nothing new in that place.
    must_restore: bool,
    /// Nobody has read the changes of so many steps.
    unread: usize,
    /// Of so many steps, the save may have changes by chance.
    may_share: usize,
    /// The text that fits and is nearest to the save, if that is nearer than the latest.
    best: Option<String>,
    /// How far that is from the save, or else the latest is.
    nearest: usize,
}

impl Search<'_> {
    /// Looks from `first` steps back, at ever wider intervals, and then between the last fit and the next miss.
    fn run(mut self, mut first: usize, unread: usize) -> Option<String> {
        if unread > 0 {
            // Its own new line may be much like one that it lacks, and so the save more like a later text.
            self.nearest += LIKE_LINES;
            match self.fits(unread) && self.best.is_some() {
                true => first = unread,
                false => self.nearest -= LIKE_LINES,
            }
        }
        let (mut back, mut misses, mut fits, mut too_old) = (first, 0, None, None);
        let oldest = self.history.file.steps.len();
        while misses < MOST_MISSES {
            match self.fits(back) {
                true => (fits, too_old, misses) = (Some(back), None, 0),
                false => (too_old, misses) = (too_old.or(Some(back)), misses + 1),
            }
            if back == oldest {
                break;
            }
            back = oldest.min(back + 1 + (back - first) / 4);
        }
        if let (Some(mut fits), Some(mut too_old)) = (fits, too_old) {
            while fits + 1 < too_old {
                let middle = fits.midpoint(too_old);
                *if self.fits(middle) { &mut fits } else { &mut too_old } = middle;
            }
        }
        self.best
    }

    /// Whether the save has none of the changes made since the text so many steps back, or only by chance.
    fn fits(&mut self, back: usize) -> bool {
        let Some(text) = self.history.text(back) else { return false };
        let latest = &self.history.texts[0];
        let (shared, since): (Vec<_>, Vec<_>) =
            diff::replacements(self.latest, &text).into_iter().partition(|it| self.near(it).is_empty());
        let is_chance =
            |it: &Replacement| new_letters(&it.text, &slice(latest, it.range)) <= MOST_CHANCE_LETTERS;
        // Who keeps some changes, takes back others and writes nothing has more likely seen them all.
        let is_blind = || back <= self.unread || self.changes.iter().any(|change| !since.contains(change));
        if !(shared.is_empty() || (back <= self.may_share && shared.iter().all(is_chance) && is_blind())) {
            return false;
        }
        let own = Difference::of(&text, self.saved);
        let distance = match shared.is_empty() {
            true => weighted_distance(&own),
            false => weighted_distance(&Difference::of(&replaced(self.latest, &since), self.saved)),
        };
        if distance < self.nearest && (!self.must_restore || restores_some(&own, self.latest)) {
            (self.best, self.nearest) = (Some(text), distance);
        }
        true
    }

    /// What the save changes at that place of the latest text.
    fn near(&self, Replacement { range, text }: &Replacement) -> &[Replacement] {
        within(self.changes, *range, SLACK + range.len().abs_diff(text.chars().count()).min(80))
    }
}

/// A plain distance cannot tell which wording of a line it is that has moved.
fn weighted_distance(difference: &Difference<'_>) -> usize {
    let [old, new] = difference.reworded_lines().map(|lines| lines.join("\n"));
    difference.distance() + REWORDING_WEIGHT * distance(&old, &new)
}

/// The bytes of the letters that a change has written.
fn new_letters(old: &str, new: &str) -> usize {
    let [_, new] = differing_characters(old, new);
    new.filter(|it| it.is_alphabetic()).map(char::len_utf8).sum()
}

/// Whether a save, compared with an earlier text, has left alone or only moved a place that has changed since.
fn restores_some(save: &Difference<'_>, latest: &str) -> bool {
    let (own, has_letters) = (save.replacements(), |it: &Replacement| it.text.contains(char::is_alphabetic));
    let is_untouched = |change: &Replacement| {
        // A new number takes the place of no words.
        within(&own, change.range, SLACK).iter().all(|it| has_letters(change) && !has_letters(it))
    };
    let since = Difference::of(save.old, latest);
    let only_moves = || {
        let ([reworded, _], [changed, _]) = (save.reworded_lines(), since.reworded_lines());
        !HashSet::<_>::from_iter(changed).is_subset(&HashSet::from_iter(reworded))
    };
    since.replacements().iter().any(is_untouched) || only_moves()
}

/// The changes that are at most so far from a range.
fn within(changes: &[Replacement], range: Range, slack: usize) -> &[Replacement] {
    let from = &changes[changes.partition_point(|change| change.range.to + slack < range.from)..];
    &from[..from.partition_point(|change| change.range.from <= range.to + slack)]
}
