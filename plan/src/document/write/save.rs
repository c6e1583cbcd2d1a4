//! Takes in a save of the plan's file. It cannot be sent again, so what is contested becomes suggestions.

use std::collections::BTreeSet;

use super::{
    action::{Landing, Saving, Written},
    changes::Changes,
    merging::conflict_in,
    placing::readable,
    staged::Staged,
    validate,
};
use crate::{
    document::{markup, state::Document, suggestions::Mark},
    event::{Cause, Contested},
    ids::Label,
    refusal::Refusal,
    text::{
        self, Edges, Mapping, Op, Range, Replacement,
        merge::{Merge, merge},
    },
    values::SuggestionState,
};

impl Staged<'_> {
    pub(super) fn save(&mut self, saving: &Saving<'_>) -> Result<Written, Refusal> {
        let clean = |text: &str| markup::without_marks(text, |id| self.suggestions().knows(id));
        let (base, newer, text) = (clean(saving.base), saving.newer.map(clean), clean(saving.text));
        validate::check_no_conflict_markers(newer.as_ref().unwrap_or(&base), &text)?;
        let saving = Saving { base: &base, newer: newer.as_deref(), text: &text, ..*saving };
        if saving.amends { self.amend(&saving) } else { self.take_in(&saving) }
    }

    fn take_in(&mut self, saving: &Saving<'_>) -> Result<Written, Refusal> {
        let mut merged = merge(saving.base, self.clean().text(), saving.text);
        if !self.write.yielding.is_empty() {
            let in_the_way = self.marks_in_the_way(&self.placed(&merged));
            self.withdraw_yielding(in_the_way.iter().map(|mark| mark.suggestion.id.clone()).collect())?;
        }
        let mut contested = self.take_out_held(&mut merged);
        contested.extend(merged.conflicts.iter().map(|it| Replacement::new(it.current, &it.proposed)));
        let op = Op::replacing(self.clean().rope().len_chars(), &merged.changes);
        let mapping = Mapping::of(&op);
        contested.iter_mut().for_each(|change| change.range = mapping.range(change.range, Edges::Closed));
        contested.sort_by_key(|change| change.range);

        let mut written = self.land(&self.placed(&merged), &Landing::Saved(saving.run))?;
        if contested.is_empty() && saving.newer.is_none() {
            return Ok(written);
        }
        self.advance();
        let own = self.propose(contested, saving.author, &mut written)?;
        self.advance();
        let mut takes_back = saving.newer.map_or_else(Vec::new, |newer| {
            let both = Op::replacing(newer.chars().count(), &merge(saving.base, newer, saving.text).changes);
            readable(
                self.clean().rope(),
                merge(&both.applied_to(newer), self.clean().text(), saving.text).changes,
            )
        });
        // None of these words are new, so they give way to whatever else is proposed there.
        let marks = self.marks();
        takes_back.retain(|change| {
            marks
                .iter()
                .all(|mark| !self.covered_by(mark).overlaps(change.range) || self.proposes(mark, change))
        });
        let taken_back = self.propose(takes_back, saving.author, &mut written)?;
        Ok(Written { contested: Some(Contested { own, taken_back }), ..written })
    }

    fn placed(&self, merged: &Merge) -> Changes {
        let changes = self.among_suggestions(merged, true);
        if merged.moves.is_empty() { self.past_line_ends(changes.replacements).into() } else { changes }
    }

    /// Removes the changes that a lock or a suggestion is in the way of, and gives them.
    fn take_out_held(&self, merged: &mut Merge) -> Vec<Replacement> {
        if self.check_allowed(&self.placed(merged), self.write).is_ok() {
            return Vec::new();
        }
        let (mut is_held, mut parts) = (vec![false; merged.changes.len()], Vec::new());
        parts.push(0..merged.changes.len());
        while let Some(part) = parts.pop() {
            let changes = Merge { changes: merged.changes[part.clone()].to_vec(), ..Merge::default() };
            if self.check_allowed(&self.placed(&changes), self.write).is_ok() {
                continue;
            }
            match part.len() {
                1 => is_held[part.start] = true,
                len => parts.extend([part.start..part.start + len / 2, part.start + len / 2..part.end]),
            }
        }
        // Half a move would leave its block there twice.
        let op = Op::replacing(self.clean().rope().len_chars(), &merged.changes);
        let mapping = Mapping::of(&op);
        for moved in std::mem::take(&mut merged.moves) {
            let is_half = |change: &Replacement| {
                change.range.overlaps(moved.from)
                    || mapping.range(change.range, Edges::Open).overlaps(moved.to)
            };
            let halves: Vec<usize> = (0..is_held.len()).filter(|it| is_half(&merged.changes[*it])).collect();
            if halves.iter().any(|half| is_held[*half]) {
                halves.into_iter().for_each(|half| is_held[half] = true);
            }
        }
        let mut is_held = is_held.into_iter();
        merged.changes.extract_if(.., |_| is_held.next() == Some(true)).collect()
    }

    /// On an approved plan, ticks land. The open suggestions become whatever else the file differs in.
    fn amend(&mut self, saving: &Saving<'_>) -> Result<Written, Refusal> {
        let overriding = |base: &str, current: &str, proposed: &str| {
            let Merge { mut changes, conflicts, .. } = merge(base, current, proposed);
            changes.extend(conflicts.into_iter().map(|it| Replacement::new(it.current, it.proposed)));
            changes.sort_by_key(|change| change.range);
            Op::replacing(current.chars().count(), &changes).applied_to(current)
        };
        let mut wanted =
            overriding(saving.base, &self.all_accepted().applied_to(&self.marked()), saving.text);
        let mut ticks = self.changes_into(&wanted);
        ticks.retain(|change| self.is_tick(change));
        let mut ticks = self.among_suggestions(&Merge { changes: ticks, ..Merge::default() }, false);
        ticks.replacements.retain(|tick| self.marks_in_the_way(&vec![tick.clone()].into()).is_empty());
        if !ticks.replacements.is_empty() {
            self.edit(self.write.by, &ticks, Cause::Wrote(None))?;
            self.advance();
        }
        if let Some(newer) = saving.newer {
            wanted = overriding(newer, &wanted, saving.base);
        }
        let changes = readable(self.clean().rope(), self.changes_into(&wanted));
        let marks = self.marks().into_iter().filter(|mark| !changes.iter().any(|it| self.proposes(mark, it)));
        let stale = marks.map(|mark| mark.suggestion.id.clone()).collect();
        self.discard(&self.suggestions().with_linked(&stale), SuggestionState::Withdrawn)?;
        self.advance();
        let mut written = Written::default();
        let own = self.propose(changes, saving.author, &mut written)?;
        Ok(Written {
            contested: (!own.is_empty()).then_some(Contested { own, taken_back: Vec::new() }),
            ..written
        })
    }

    /// Gives the suggestions that make these changes to the clean text, adding those that are not there yet. Other
    /// suggestions in their way are closed as outdated.
    fn propose(
        &mut self,
        mut changes: Vec<Replacement>,
        author: &str,
        written: &mut Written,
    ) -> Result<Vec<Label>, Refusal> {
        let (marks, mut ids) = (self.marks(), Vec::new());
        changes.retain(|change| {
            let same = marks.iter().find(|mark| self.proposes(mark, change));
            ids.extend(same.map(|mark| mark.suggestion.id.clone()));
            same.is_none() && text::slice(self.clean().rope(), change.range) != change.text
        });
        let changes = Merge { changes, ..Merge::default() };
        loop {
            let placed = self.among_suggestions(&changes, false);
            let rivals: BTreeSet<Label> =
                self.marks_in_the_way(&placed).iter().map(|mark| mark.suggestion.id.clone()).collect();
            if rivals.is_empty() {
                let new = self.suggest(&placed.replacements, author, None)?.suggestions;
                written.suggestions.extend(new.clone());
                return Ok([ids, new].concat());
            }
            self.close_as_outdated(&rivals)?;
        }
    }
}

impl Document {
    /// What a caller that can try again is told in place of a suggestion that its save left. None if that is settled.
    pub(crate) fn conflict_behind(&self, id: &Label) -> Option<Refusal> {
        Some(conflict_in(self.clean().rope(), self.covered_by(&self.mark(id).ok()?), false))
    }

    fn changes_into(&self, text: &str) -> Vec<Replacement> {
        merge(self.clean().text(), self.clean().text(), text).changes
    }

    /// In the clean text.
    fn covered_by(&self, mark: &Mark<'_>) -> Range {
        self.clean().to_clean(mark.layout.range)
    }

    /// Whether accepting the suggestion makes this change to the clean text.
    fn proposes(&self, mark: &Mark<'_>, change: &Replacement) -> bool {
        let covered = self.covered_by(mark);
        if covered.to < change.range.from || change.range.to < covered.from {
            return false;
        }
        let both = Range::new(covered.from.min(change.range.from), covered.to.max(change.range.to));
        let with = |range: Range, new: &str| {
            let around = [Range::new(both.from, range.from), Range::new(range.to, both.to)];
            around.map(|part| text::slice(self.clean().rope(), part)).join(new)
        };
        with(covered, &self.half(mark.layout.new)) == with(change.range, &change.text)
    }

    /// Whether a change to the clean text is to the mark in an item's checkbox.
    fn is_tick(&self, Replacement { range, text }: &Replacement) -> bool {
        let plan = self.clean().rope();
        let start =
            text::slice(plan, Range::new(plan.line_to_char(plan.char_to_line(range.from)), range.from));
        let is_marker = |marker: &str| {
            let digits = marker.strip_suffix(['.', ')']).filter(|digits| digits.parse::<u32>().is_ok());
            ["-", "*", "+"].contains(&marker) || digits.is_some()
        };
        range.len() == 1
            && text.len() == 1
            && plan.get_char(range.to) == Some(']')
            && start.strip_suffix(" [").is_some_and(|marker| is_marker(marker.trim_matches([' ', '\t', '>'])))
            && !self.clean().outline().in_code(range.from)
    }
}
