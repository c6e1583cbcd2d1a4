//! Changing the marks of an approved plan's tasks.

use super::{changes::Changes, staged::Staged};
use crate::{
    event::Cause,
    refusal::{Code, Refusal},
    tasks::TaskList,
    text::{Replacement, merge::Merge},
};

impl Staged<'_> {
    pub(super) fn mark_tasks(&mut self, marks: &[Replacement]) -> Result<(), Refusal> {
        let ticks = self.placed_ticks(marks.to_vec());
        if !self.marks_in_the_way(&ticks).is_empty() {
            return Err(Code::OverlapsSuggestion
                .because("an amendment would change that task's box")
                .hint("Mark it once the amendment is accepted or rejected."));
        }
        self.land_ticks(&ticks)
    }

    /// Gives the tasks the marks that they have in this text, except where a suggestion covers the box.
    pub(super) fn take_ticks(&mut self, text: &str) -> Result<(), Refusal> {
        let list = TaskList::of_plan(String::new(), self.clean().text().into());
        let mut ticks = self.placed_ticks(list.marks_from(text));
        ticks.replacements.retain(|tick| self.marks_in_the_way(&vec![tick.clone()].into()).is_empty());
        self.land_ticks(&ticks)
    }

    fn placed_ticks(&self, changes: Vec<Replacement>) -> Changes {
        self.among_suggestions(&Merge { changes, ..Merge::default() }, false)
    }

    fn land_ticks(&mut self, ticks: &Changes) -> Result<(), Refusal> {
        if !ticks.replacements.is_empty() {
            self.edit(self.write.by, ticks, Cause::Wrote(None))?;
            self.advance();
        }
        Ok(())
    }
}
