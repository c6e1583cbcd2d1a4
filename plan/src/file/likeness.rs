//! How alike two whole texts are.

use std::collections::HashSet;

use crate::text::{
    Bytes, Op, Replacement,
    diff::{self, Hunk},
    markdown::Outline,
    merge::Opening,
};

/// A longer text is told by its start.
const SAMPLE: usize = 256 << 10;
/// With fewer words, a text is a stub that anything may grow out of.
const STUB_WORDS: usize = 5;
const STUB_BYTES: usize = 64;
const SHORT_BYTES: usize = 1_024;
/// Under a title that says nothing, it takes this many to tell two plans apart.
const TELLING_WORDS: usize = 40;
const GENERIC: [&str; 8] = ["plan", "implementation", "design", "draft", "notes", "spec", "tasks", "todo"];

/// About how many characters must be deleted and typed to turn one text into the other.
pub fn distance(old: &str, new: &str) -> usize {
    Difference::of(old, new).distance()
}

/// Two texts, compared once for all that is asked of them.
pub struct Difference<'a> {
    pub old: &'a str,
    pub new: &'a str,
    hunks: Vec<Hunk>,
}

impl<'a> Difference<'a> {
    pub fn of(old: &'a str, new: &'a str) -> Self {
        Self { old, new, hunks: diff::hunks_in(old, new, &[Hunk { old: 0..old.len(), new: 0..new.len() }]) }
    }

    pub fn replacements(&self) -> Vec<Replacement> {
        diff::replacements_of(self.old, self.new, &self.hunks)
    }

    pub fn op(&self) -> Op {
        Op::replacing(self.old.chars().count(), &self.replacements())
    }

    pub fn distance(&self) -> usize {
        let size = |hunk: &Hunk| {
            let differing = differing_characters(&self.old[hunk.old.clone()], &self.new[hunk.new.clone()]);
            differing.into_iter().flatten().count()
        };
        self.hunks.iter().map(size).sum()
    }

    /// The lines of the old text that the new one has nowhere, and the reverse. They are without their markers.
    pub fn reworded_lines(&self) -> [Vec<&'a str>; 2] {
        let old = touched_lines(self.old, self.hunks.iter().map(|hunk| &hunk.old));
        let new = touched_lines(self.new, self.hunks.iter().map(|hunk| &hunk.new));
        [(&old, &new), (&new, &old)].map(|(own, other)| {
            let other: HashSet<_> = other.iter().collect();
            own.iter().copied().filter(|line| !line.is_empty() && !other.contains(line)).collect()
        })
    }
}

/// The parts are in order.
fn touched_lines<'a, 'b>(text: &'a str, parts: impl Iterator<Item = &'b Bytes>) -> Vec<&'a str> {
    let (mut lines, mut done) = (Vec::new(), 0);
    for part in parts {
        if let Some(before) = text.get(done..part.end) {
            let start =
                before[..part.start.saturating_sub(done)].rfind('\n').map_or(done, |at| done + at + 1);
            let end = text[part.end..].find('\n').map_or(text.len(), |at| part.end + at);
            lines.extend(text[start..end].lines().map(Opening::content_of));
            done = end + 1;
        }
    }
    lines
}

/// Without those that both begin or end with, since a word that grew is still there.
pub(super) fn differing_characters<'a>(old: &'a str, new: &'a str) -> [impl Iterator<Item = char> + 'a; 2] {
    let [mut old, mut new] = [old, new].map(|text| text.chars().peekable());
    while old.next_if(|next| new.next_if_eq(next).is_some()).is_some() {}
    let [mut old, mut new] = [old, new].map(|rest| rest.rev().peekable());
    while old.next_if(|next| new.next_if_eq(next).is_some()).is_some() {}
    [old, new]
}

/// Whether two texts are one plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// They have different titles, and next to no phrase in common.
    Other,
    /// They are too short to tell, or have half their words or most of their letters in common.
    Unsure,
    Same,
}

pub fn likeness(old: &str, new: &str) -> Likeness {
    let changed = diff::trim(old, new);
    if old.len() > 2 * changed.old.len() + STUB_BYTES {
        return Likeness::Same;
    }
    // A few letters can change most words of a short plan.
    let has_same_letters =
        || old.len() + new.len() < SHORT_BYTES && 4 * distance(old, new) < old.chars().count();
    let [old, new] = [old, new].map(Words::of);
    let is_untitled = old.title.is_empty() && new.title.is_empty();
    let phrases = [&old, &new].map(|words| words.body.windows(3).collect::<HashSet<_>>());
    let shared = phrases[0].intersection(&phrases[1]).count();
    let fewest = if is_untitled { TELLING_WORDS } else { STUB_WORDS };
    let has_same_words = || {
        let [old, new] = [&old, &new].map(|words| words.body.iter().collect::<HashSet<_>>());
        4 * old.intersection(&new).count() > old.len() + new.len()
    };
    if (old.title == new.title && !is_untitled) || 5 * shared > phrases[0].len().min(phrases[1].len()) {
        Likeness::Same
    } else if old.body.len().min(new.body.len()) < fewest || has_same_words() || has_same_letters() {
        Likeness::Unsure
    } else {
        Likeness::Other
    }
}

struct Words {
    /// Those of the first heading that say what the plan is about.
    title: Vec<String>,
    /// Without the headings, which plans from one template share.
    body: Vec<String>,
}

impl Words {
    fn of(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(SAMPLE)];
        let words = |text: &str| -> Vec<String> {
            diff::words(text)
                .filter(|word| word.starts_with(char::is_alphanumeric))
                .map(str::to_lowercase)
                .collect()
        };
        let mut title = Outline::of(text).headings.first().map(|it| words(&it.title)).unwrap_or_default();
        title.retain(|word| !GENERIC.contains(&word.as_str()));
        Self { title, body: text.lines().filter(|line| !line.starts_with('#')).flat_map(words).collect() }
    }
}

#[test]
fn a_short_plan_with_a_letter_more_in_most_words_is_not_another_plan() {
    let old = "# Queue\n\n- Worker\n- Webhook\n- Failure\n- Alert\n- Operator\n- Backoff\n";
    let grown = "# Queues\n\n- Workers\n- Webhooks\n- Failures\n- Alerts\n- Operator\n- Backoff\n";
    assert_eq!(likeness(old, grown), Likeness::Unsure);
    assert_eq!(likeness(old, "# Login\n\nPeople sign in with a link that we mail.\n"), Likeness::Other);
}
