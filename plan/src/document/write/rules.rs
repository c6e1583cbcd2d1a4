//! What no agent may write.

use super::{action::Write, changes::Changes};
use crate::{
    document::{locks::locked_lines, state::Document},
    limits,
    refusal::{Code, Refusal},
    text::{self, Range},
};

impl Document {
    pub(super) fn check_allowed(&self, changes: &Changes, write: &Write<'_>) -> Result<(), Refusal> {
        changes.replacements.iter().try_for_each(|change| limits::check_no_nul(&change.text))?;
        self.check_locks(changes)?;
        self.check_clear_of_suggestions(changes)?;
        write.section.map_or(Ok(()), |section| self.check_within(section, changes))
    }

    /// Locked lines may move, as long as they stay the same.
    pub(super) fn check_locks(&self, changes: &Changes) -> Result<(), Refusal> {
        let marks = if self.lock_count() > 0 { self.marks() } else { Vec::new() };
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
            if changes.moved(lines).is_none() {
                lock.check(self.text(), lines, &changes.replacements)?;
            }
        }
        Ok(())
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
    fn check_within(&self, name: &str, changes: &Changes) -> Result<(), Refusal> {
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
