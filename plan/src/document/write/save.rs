//! Takes in a save of the plan's file. It cannot be sent again, so what is contested becomes suggestions.

use super::{
    action::{Landing, Saving, Written},
    changes::Changes,
    merging::conflict_in,
    placing::readable,
    staged::Staged,
    validate,
};
use crate::{
    document::{state::Document, suggestions::Mark},
    event::Contested,
    ids::Label,
    refusal::Refusal,
    text::{
        self, Edges, Mapping, Op, Range, Replacement,
        merge::{Merge, merge},
    },
};

impl Staged<'_> {
    pub(super) fn save(&mut self, saving: &Saving<'_>) -> Result<Written, Refusal> {
        let [base, text] = [saving.base, saving.text].map(|text| self.without_marks(text));
        let newer = saving.newer.map(|text| self.without_marks(text));
        validate::check_no_conflict_markers(newer.as_ref().unwrap_or(&base), &text)?;
        let saving = Saving { base: &base, newer: newer.as_deref(), text: &text, ..*saving };
        if saving.amends { self.amend(&saving) } else { self.take_in(&saving) }
    }

    fn take_in(&mut self, saving: &Saving<'_>) -> Result<Written, Refusal> {
        let mut merged = merge(saving.base, self.clean().text(), saving.text);
        if saving.restores {
            self.close_as_outdated(&self.ids_in_the_way(&self.placed(&merged)))?;
        } else if !self.write.yielding.is_empty() {
            self.withdraw_yielding(self.ids_in_the_way(&self.placed(&merged)))?;
        }
        let mut contested = self.take_out_contested(&mut merged, saving.restores);
        let op = Op::replacing(self.clean().rope().len_chars(), &merged.changes);
        let mapping = Mapping::of(&op);
        contested.iter_mut().for_each(|change| change.range = mapping.range(change.range, Edges::Closed));

        let mut written = self.land(&self.placed(&merged), &Landing::Saved(saving.run))?;
        if contested.is_empty() && saving.newer.is_none() {
            return Ok(written);
        }
        self.advance();
        let own = self.propose(contested, saving.author, &mut written)?;
        self.advance();
        let mut takes_back = saving.newer.map_or_else(Vec::new, |newer| {
            let both = text::replaced(newer, &merge(saving.base, newer, saving.text).all_accepted());
            readable(self.clean().rope(), merge(&both, self.clean().text(), saving.text).changes)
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

    pub(super) fn placed(&self, merged: &Merge) -> Changes {
        let changes = self.among_suggestions(merged, true);
        if merged.moves.is_empty() { self.past_line_ends(changes.replacements).into() } else { changes }
    }

    /// Gives the suggestions that make these changes to the clean text, adding those that are not there yet. Other
    /// suggestions in their way are closed as outdated.
    pub(super) fn propose(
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
        let placed = self.overriding(&Merge { changes, ..Merge::default() })?;
        let new = self.suggest(&placed.replacements, author, None)?.suggestions;
        written.suggestions.extend(new.clone());
        Ok([ids, new].concat())
    }
}

impl Document {
    /// What a caller that can try again is told in place of a suggestion that its save left. None if that is settled.
    pub(crate) fn conflict_behind(&self, id: &Label) -> Option<Refusal> {
        Some(conflict_in(self.clean().rope(), self.covered_by(&self.mark(id).ok()?), false))
    }

    /// In the clean text.
    pub(super) fn covered_by(&self, mark: &Mark<'_>) -> Range {
        self.clean().to_clean(mark.layout.range)
    }

    /// Whether accepting the suggestion makes this change to the clean text.
    pub(super) fn proposes(&self, mark: &Mark<'_>, change: &Replacement) -> bool {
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
}
