//! What no agent may write.

use std::cell::LazyCell;

use std::collections::BTreeSet;

use super::{
    action::{Proposal, Write},
    changes::Changes,
    staged::Staged,
};
use crate::{
    document::{
        locks::locked_lines,
        numbers::{Numbered, between_numbers, split_at_number},
        state::Document,
    },
    error::CommandError,
    ids::Label,
    limits,
    refusal::{Code, Refusal},
    text::{self, Op, Range, Replacement},
    values::SuggestionState,
};

impl Document {
    pub(super) fn check_allowed(&self, changes: &Changes, write: &Write<'_>) -> Result<(), Refusal> {
        changes.replacements.iter().try_for_each(|change| limits::check_no_nul(&change.text))?;
        self.check_locks(changes)?;
        self.check_clear_of_suggestions(changes)?;
        write.section.map_or(Ok(()), |section| self.check_within(section, changes))
    }

    /// Locked lines may move and be renumbered, as long as their words stay the same.
    pub(super) fn check_locks(&self, changes: &Changes) -> Result<(), Refusal> {
        if self.lock_count() == 0 {
            return Ok(());
        }
        let (marks, replacements) = (self.marks(), self.apart_from_locks(&changes.replacements));
        let after = LazyCell::new(|| self.changed(&Op::replacing(self.len(), &changes.replacements)));
        let moves_renumbered = |lines: Range| {
            let first = Numbered::at(self.text(), lines.from).filter(|item| item.digits.to < lines.to);
            first.and_then(|item| changes.moved(Range::sized(item.digits.to, 1))).is_some_and(|moved| {
                let unnumbered = |text: &str| between_numbers(text).collect::<String>();
                let locked = unnumbered(&self.slice(lines));
                let there = after.lines_at(after.char_to_line(moved.from)).take(locked.split('\n').count());
                unnumbered(&there.map(String::from).collect::<String>()).trim_end_matches('\n') == locked
            })
        };
        // A line break in proposed text does not end the line that is locked.
        let proposal_around = |position: usize| {
            let mark = marks.get(marks.partition_point(|mark| mark.layout.range.to <= position))?;
            mark.layout.new.filter(|new| new.contains(Range::at(position))).map(|_| mark.layout.range)
        };
        for (lock, anchor) in self.locks() {
            let mut lines = locked_lines(self.text(), anchor);
            while let Some(mark) = proposal_around(lines.from).or_else(|| proposal_around(lines.to))
                && !lines.contains(mark)
                && !lines.is_empty()
            {
                lines =
                    locked_lines(self.text(), Range::new(lines.from.min(mark.from), lines.to.max(mark.to)));
            }
            if changes.moved(lines).is_none() && !moves_renumbered(lines) {
                lock.check(self.text(), lines, &replacements)?;
            }
        }
        Ok(())
    }

    /// The same changes, with the new number of a locked item apart from what happens above it.
    pub(super) fn apart_from_locks(&self, changes: &[Replacement]) -> Vec<Replacement> {
        let mut locked: Vec<Range> =
            self.locks().iter().map(|(_, it)| locked_lines(self.text(), *it)).collect();
        locked.sort_unstable();
        let (locked, mut stated) = (text::coalesce(locked), Vec::<Replacement>::new());
        for (index, change) in changes.iter().enumerate() {
            let is_free = |parts: &Vec<Replacement>| {
                let follows = |a: &Replacement, b: &Replacement| a.range.to <= b.range.from;
                stated.last().zip(parts.first()).is_none_or(|(a, b)| follows(a, b))
                    && parts.last().zip(changes.get(index + 1)).is_none_or(|(a, b)| follows(a, b))
            };
            let parts = (change.range.overlaps_any(&locked).then(|| split_at_number(self.text(), change)))
                .flatten()
                .filter(is_free);
            stated.extend(parts.unwrap_or_else(|| vec![change.clone()]));
        }
        stated
    }

    pub(super) fn check_clear_of_suggestions(&self, changes: &Changes) -> Result<(), Refusal> {
        let Some(id) = self.marks_in_the_way(changes).first().map(|mark| &mark.suggestion.id) else {
            return Ok(());
        };
        Err(Code::OverlapsSuggestion
            .because(format!("the write overlaps pending suggestion {id}"))
            .with("id", id))
    }

    /// A section that is gone, or has another name now, limits nothing.
    pub(super) fn check_within(&self, name: &str, changes: &Changes) -> Result<(), Refusal> {
        let clean = self.clean();
        let Ok(sections) = clean.outline().sections_named(name) else { return Ok(()) };
        let sections = text::coalesce(sections.iter().map(|heading| heading.section));
        let is_inside = |range: Range| sections.iter().any(|section| section.contains(range));
        let mut changed = changes.replacements.iter().map(|change| clean.to_clean(change.range));
        let Some(outside) = changed.find(|range| !is_inside(*range)) else { return Ok(()) };
        let line = clean.rope().char_to_line(outside.from) + 1;
        Err(Code::Forbidden
            .because(format!(
                "the person asked to keep to the section {name:?}, and the write changes line {line}"
            ))
            .hint("Leave the rest as it is. If it must change too, say so in the answer.")
            .with("section", name))
    }
}

impl Staged<'_> {
    /// What a proposal changes, if that is allowed. Only quotes still hold once suggestions have yielded.
    pub(super) fn allowed(
        &mut self,
        proposal: &Proposal<'_>,
        suggests: bool,
    ) -> Result<Changes, CommandError> {
        loop {
            let outcome = self.resolve(proposal, suggests);
            let outcome =
                outcome.and_then(|changes| Ok(self.check_allowed(&changes, self.write).map(|()| changes)?));
            let in_the_way = match (&outcome, proposal) {
                (Err(CommandError::Refused(it)), Proposal::Quotes(_))
                    if it.code == Code::OverlapsSuggestion =>
                {
                    it.details.get("id").and_then(|id| id.as_str())
                }
                _ => None,
            };
            if !self.withdraw_yielding(in_the_way.map(|id| Label::Text(id.into())).into_iter().collect())? {
                return outcome;
            }
        }
    }

    /// False if none of these yields.
    pub(super) fn withdraw_yielding(&mut self, mut ids: BTreeSet<Label>) -> Result<bool, Refusal> {
        ids.retain(|id| self.write.yielding.contains(id) && self.mark(id).is_ok());
        self.discard(&ids, SuggestionState::Withdrawn)?;
        self.advance();
        Ok(!ids.is_empty())
    }
}
