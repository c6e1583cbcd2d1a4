//! Merges two sides' changes to the words of one block.

use super::{
    Contest,
    blocks::Kind,
    hunks,
    similarity::Bag,
    versions::{CURRENT, PROPOSED, SIDES},
};
use crate::{
    Bytes,
    diff::{self, Hunk},
};

/// Changes of one side with no more bytes than this between them may be one rewording.
const WIDEST_GAP: usize = 24;
/// Shorter texts can be the same by chance.
const TELLING_BYTES: usize = 12;
/// Beside a word that the other side exchanged, one of these would deny what its writer never read. The `t`
/// ends `don't`.
const DENIALS: [&str; 8] = ["never", "not", "no", "cannot", "without", "except", "avoid", "t"];

pub struct Merged {
    pub text: String,
    pub contests: Vec<Contest>,
}

/// The current text stands, and all in which the proposal differs is contested.
pub fn contest(base: &str, current: &str, proposed: &str) -> Merged {
    let Hunk { old, new } = diff::trim(current, proposed);
    let [ours, theirs] = [current, proposed].map(|side| diff::trim(base, side));
    let changed = || [&ours, &theirs].into_iter().filter(|hunk| hunk.size() > 0).map(|hunk| &hunk.old);
    let base =
        changed().map(|old| old.start).min().unwrap_or(0)..changed().map(|old| old.end).max().unwrap_or(0);
    let contest = Contest { base, current: old.clone(), merged: old, proposed: proposed[new].into() };
    Merged { text: current.into(), contests: Vec::from_iter((current != proposed).then_some(contest)) }
}

/// Whether the proposal makes all the changes of the current text too, and so is surely a version of it.
pub fn takes_in(kind: Kind, [base, current, proposed]: [&str; 3], budget: &mut usize) -> bool {
    let sides = [current, proposed];
    let block = Block { kind, base, sides, hunks: sides.map(|side| hunks::between(base, side, budget)) };
    base != current
        && (block.hunks[CURRENT].iter().all(|hunk| block.is_shared(CURRENT, hunk))
            || block.adds_around(budget))
}

pub fn merge(kind: Kind, base: &str, current: &str, proposed: &str, budget: &mut usize) -> Merged {
    let sides = [current, proposed];
    let block = Block { kind, base, sides, hunks: sides.map(|side| hunks::between(base, side, budget)) };
    if block.adds_around(budget) {
        return Merged { text: proposed.into(), contests: Vec::new() };
    }
    let Some(mut edits) = block.edits() else { return contest(base, current, proposed) };
    edits.sort_by_key(|edit| (edit.current.start, edit.current.end));
    let (mut merged, mut done) = (Merged { text: String::new(), contests: Vec::new() }, 0);
    for edit in edits {
        let Some(untouched) = current.get(done..edit.current.start) else {
            return contest(base, current, proposed);
        };
        merged.text.push_str(untouched);
        done = edit.current.end;
        let Some(base) = edit.contested else {
            merged.text.push_str(edit.text);
            continue;
        };
        let at = merged.text.len()..merged.text.len() + edit.current.len();
        merged.text.push_str(&current[edit.current.clone()]);
        merged.contests.push(Contest { base, current: edit.current, merged: at, proposed: edit.text.into() });
    }
    merged.text.push_str(&current[done..]);
    merged
}

/// Proposed text for a stretch of the current text.
struct Edit<'a> {
    current: Bytes,
    text: &'a str,
    /// Its place in the base, if it is not to land.
    contested: Option<Bytes>,
}

/// Changes of one side that stand or fall together.
struct Phrase<'a> {
    side: usize,
    base: Bytes,
    hunks: Vec<&'a Hunk>,
}

struct Block<'a> {
    kind: Kind,
    base: &'a str,
    sides: [&'a str; 2],
    hunks: [Vec<Hunk>; 2],
}

impl<'a> Block<'a> {
    fn inserted(&self, side: usize, hunk: &Hunk) -> &'a str {
        &self.sides[side][hunk.new.clone()]
    }

    fn is_form(&self, side: usize, hunk: &Hunk) -> bool {
        let form = |c: char| {
            c.is_ascii_whitespace() || matches!((self.kind, c), (Kind::Quote, '>') | (Kind::Table, '-'))
        };
        self.kind != Kind::Code
            && self.base[hunk.old.clone()].chars().chain(self.inserted(side, hunk).chars()).all(form)
    }

    /// Whether the other side made the very same change.
    fn is_shared(&self, side: usize, hunk: &Hunk) -> bool {
        let others = &self.hunks[1 - side];
        let other = others.get(others.partition_point(|other| other.old.start < hunk.old.start));
        other.is_some_and(|other| {
            other.old == hunk.old && self.inserted(1 - side, other) == self.inserted(side, hunk)
        })
    }

    /// Whether the current side only added words, and the proposal has them and only adds more.
    fn adds_around(&self, budget: &mut usize) -> bool {
        let [current, proposed] = self.sides;
        let only_adds = |hunks: &[Hunk]| hunks.iter().all(|hunk| hunk.old.is_empty());
        only_adds(&self.hunks[CURRENT])
            && self.hunks[CURRENT]
                .iter()
                .take(100)
                .all(|hunk| proposed.contains(self.inserted(CURRENT, hunk).trim()))
            && only_adds(&hunks::between(current, proposed, budget))
    }

    /// None if the block is contested as a whole.
    fn edits(&self) -> Option<Vec<Edit<'a>>> {
        if self.moves_what_both_removed() {
            return None;
        }
        let mut phrases: Vec<Phrase> = SIDES.into_iter().flat_map(|side| self.phrases(side)).collect();
        phrases.sort_by_key(|phrase| (phrase.base.start, phrase.base.end));
        let (mut edits, mut contested, mut rest) = (Vec::new(), Vec::new(), &phrases[..]);
        while let Some(first) = rest.first() {
            let (mut span, mut count) = (first.base.clone(), 1);
            while let Some(next) = rest.get(count).filter(|next| self.are_adjacent(span.end, next.base.start))
            {
                (span.end, count) = (span.end.max(next.base.end), count + 1);
            }
            let group;
            (group, rest) = rest.split_at(count);
            if let Some(landing) = self.merge_adjacent(group) {
                edits.extend(landing);
                continue;
            }
            let [current, proposed] = self
                .hunks
                .each_ref()
                .map(|hunks| hunks::map(hunks, span.start).start..hunks::map(hunks, span.end).end);
            let text = &self.sides[PROPOSED][proposed];
            if !text
                .split_ascii_whitespace()
                .eq(self.sides[CURRENT][current.clone()].split_ascii_whitespace())
            {
                edits.push(Edit { current, text, contested: Some(span.clone()) });
            }
            contested.push(span);
        }
        edits.extend(self.form_edits(&contested));
        Some(edits)
    }

    /// Words that one side moved would come back although the other deleted them, or stand twice.
    fn moves_what_both_removed(&self) -> bool {
        let removed = self.hunks[CURRENT]
            .iter()
            .filter(|hunk| hunk.old.len() >= TELLING_BYTES && self.is_shared(CURRENT, hunk));
        let added: String = (SIDES.into_iter())
            .flat_map(|side| self.hunks[side].iter().map(move |hunk| (side, hunk)))
            .filter(|(side, hunk)| !self.is_shared(*side, hunk))
            .map(|(side, hunk)| self.inserted(side, hunk))
            .collect();
        let words = |hunk: &Hunk| self.base[hunk.old.clone()].trim_matches(|c: char| !c.is_alphanumeric());
        removed.take(100).any(|hunk| added.contains(words(hunk)))
    }

    /// The proposal's wrapping and padding, unless the current side changed its own, or that spot.
    fn form_edits(&self, contested: &[Bytes]) -> Vec<Edit<'a>> {
        let ours = &self.hunks[CURRENT];
        if ours.iter().filter(|hunk| self.is_form(CURRENT, hunk)).count() > 1 {
            return Vec::new();
        }
        let is_free = |hunk: &&Hunk| {
            // Space that comes or goes altogether could join or split the other side's words.
            let reach = usize::from(hunk.old.is_empty() || hunk.new.is_empty());
            let (start, end) = (hunk.old.start, hunk.old.end);
            let our = ours.get(ours.partition_point(|our| our.old.end + reach <= start));
            let span = contested.get(contested.partition_point(|span| span.end + reach <= start));
            our.map(|our| &our.old).into_iter().chain(span).all(|next| next.start >= end + reach)
        };
        let form = self.hunks[PROPOSED].iter().filter(|hunk| self.is_form(PROPOSED, hunk));
        form.filter(is_free).map(|hunk| self.land(hunk)).collect()
    }

    fn land(&self, hunk: &Hunk) -> Edit<'a> {
        let [start, end] = [hunk.old.start, hunk.old.end].map(|at| hunks::map(&self.hunks[CURRENT], at));
        Edit {
            current: start.end..end.start.max(start.end),
            text: self.inserted(PROPOSED, hunk),
            contested: None,
        }
    }

    /// Whether a sentence, a cell or a line of code ends with the character at this position.
    fn ends_sentence(&self, at: usize, character: char) -> bool {
        match (self.kind, character) {
            (Kind::Code, _) => character == '\n',
            (Kind::Table | Kind::Row, '|') | (_, '。' | '！' | '？') => true,
            (_, '.' | '!' | '?') => self.base[at + 1..].chars().next().is_none_or(char::is_whitespace),
            _ => false,
        }
    }

    fn in_one_sentence(&self, start: usize, end: usize) -> bool {
        !self.base[start..end].char_indices().any(|(at, c)| self.ends_sentence(start + at, c))
    }

    fn are_adjacent(&self, end: usize, start: usize) -> bool {
        start <= end
            || (!self.base[end..start].contains(char::is_alphanumeric) && self.in_one_sentence(end, start))
    }

    /// From the first word to the last of the sentence around a stretch, if that is not far.
    fn sentence(&self, around: &Bytes) -> Bytes {
        let reach = around.len();
        let before = self.base[..around.start].char_indices().rev().take(reach + 1);
        let after =
            self.base[around.end..].char_indices().map(|(at, c)| (around.end + at, c)).take(reach + 1);
        let outermost_letter = |characters: &mut dyn Iterator<Item = (usize, char)>| {
            characters
                .take_while(|&(at, c)| !self.ends_sentence(at, c))
                .filter(|it| it.1.is_alphanumeric())
                .last()
        };
        let start = outermost_letter(&mut { before }).map_or(around.start, |(at, _)| at);
        start..outermost_letter(&mut { after }).map_or(around.end, |(at, c)| at + c.len_utf8())
    }

    fn phrases(&self, side: usize) -> Vec<Phrase<'_>> {
        let mut phrases: Vec<Phrase> = Vec::new();
        let size = |hunk: &Hunk| hunk.old.len().max(hunk.new.len());
        for hunk in
            self.hunks[side].iter().filter(|hunk| !self.is_form(side, hunk) && !self.is_shared(side, hunk))
        {
            if let Some(last) = phrases.last_mut()
                && let widest =
                    last.hunks.last().map_or(0, |last| size(last)).max(size(hunk)).clamp(3, WIDEST_GAP)
                && hunk.old.start - last.base.end <= widest
                && self.in_one_sentence(last.base.end, hunk.old.start)
            {
                last.base.end = hunk.old.end;
                last.hunks.push(hunk);
            } else {
                phrases.push(Phrase { side, base: hunk.old.clone(), hunks: vec![hunk] });
            }
        }
        // To reword most of a sentence is to write a new one, whatever words happen to stay.
        let rewords = |phrase: &&mut Phrase| {
            phrase.hunks.iter().any(|hunk| !hunk.new.is_empty())
                && self.base[phrase.base.clone()].trim().contains(' ')
        };
        for phrase in phrases.iter_mut().filter(rewords) {
            let sentence = self.sentence(&phrase.base);
            if sentence.len() < 2 * phrase.base.len() {
                phrase.base = sentence;
            }
        }
        phrases
    }

    /// What lands of phrases that have no word between them. None if they conflict.
    fn merge_adjacent(&self, group: &[Phrase]) -> Option<Vec<Edit<'a>>> {
        let proposed =
            || group.iter().filter(|phrase| phrase.side == PROPOSED).flat_map(|phrase| &phrase.hunks);
        let landing = || proposed().map(|hunk| self.land(hunk)).collect();
        if group.iter().all(|phrase| phrase.side == group[0].side) {
            return Some(landing());
        }
        let [first, second] = group else { return None };
        if first.base.is_empty() && first.base == second.base {
            return self.merge_insertions(first.hunks[0], second.hunks[0]);
        }
        let (left, right) = (*first.hunks.last()?, *second.hunks.first()?);
        let (before, after) = (self.inserted(first.side, left), self.inserted(second.side, right));
        let (head, tail) = (&self.base[..left.old.end], &self.base[right.old.start..]);
        let whole_lines = (head.ends_with('\n') && (before.is_empty() || before.ends_with('\n')))
            || (after.starts_with('\n') && right.old.is_empty())
            || (before.ends_with('\n') && left.old.is_empty())
            || (tail.starts_with('\n') && (after.is_empty() || after.starts_with('\n')));
        // Words put next to a word, which the other side exchanged for another.
        let exchanges = |phrase: &Phrase, word: &str, added: &str| {
            let is_one_word = |text: &str| diff::words(text).count() == 1;
            let denies = diff::words(added).any(|it| DENIALS.iter().any(|no| no.eq_ignore_ascii_case(it)));
            is_one_word(&self.base[phrase.base.clone()])
                && !word.is_empty()
                && !added.contains(word)
                && !denies
        };
        let beside = (first.base.is_empty() && before.ends_with(' ') && exchanges(second, after, before))
            || (second.base.is_empty()
                && (after.starts_with([' ', ',']) || head.len() < right.old.start)
                && exchanges(first, before, after));
        (first.base.end <= second.base.start && (whole_lines || beside)).then(landing)
    }

    /// Both sides added text at one point. Lines and sentences can follow each other, but words cannot.
    fn merge_insertions(&self, our: &Hunk, their: &Hunk) -> Option<Vec<Edit<'a>>> {
        let (ours, theirs) = (self.inserted(CURRENT, our), self.inserted(PROPOSED, their));
        let edit = |current: Bytes| Some(vec![Edit { current, text: theirs, contested: None }]);
        let differing = diff::trim(ours, theirs);
        if differing.new.is_empty() {
            return Some(Vec::new());
        } else if differing.old.is_empty() {
            return edit(our.new.clone());
        }
        let shares_line = || {
            ours.lines()
                .take(100)
                .any(|line| line.contains(char::is_alphanumeric) && theirs.lines().any(|it| it == line))
        };
        if shares_line() || Bag::of_words(ours).is_rival_of(&Bag::of_words(theirs)) {
            return None;
        }
        let is_sentence = |text: &str| text.trim_end().ends_with(['.', '!', '?', '。', '！', '？']);
        let sentences = [ours, theirs, &self.base[..our.old.start]].into_iter().all(is_sentence);
        if ours.ends_with('\n') || theirs.starts_with('\n') {
            edit(our.new.end..our.new.end)
        } else if theirs.ends_with('\n') || ours.starts_with('\n') {
            edit(our.new.start..our.new.start)
        } else {
            edit(our.new.end..our.new.end).filter(|_| sentences)
        }
    }
}
