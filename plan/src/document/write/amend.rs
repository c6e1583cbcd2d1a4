//! A save of an approved plan's file.

use super::{
    action::{Saving, Written},
    placing::readable,
    staged::Staged,
};
use crate::{
    event::Contested,
    refusal::Refusal,
    text::{
        self, Replacement,
        merge::{Merge, merge},
    },
    values::SuggestionState,
};

impl Staged<'_> {
    /// On an approved plan, ticks land. The open suggestions become whatever else the file differs in.
    pub(super) fn amend(&mut self, saving: &Saving<'_>) -> Result<Written, Refusal> {
        let overriding = |base: &str, current: &str, proposed: &str| {
            text::replaced(current, &wanted_changes(base, current, proposed))
        };
        let mut wanted = overriding(
            saving.base,
            &self.accepted_except(saving.unsaved).applied_to(&self.marked()),
            saving.text,
        );
        self.take_ticks(&wanted)?;
        if let Some(newer) = saving.newer {
            wanted = overriding(newer, &wanted, saving.base);
        }
        let changes = readable(self.clean().rope(), self.turning_into(&wanted).changes);
        let marks = self.marks().into_iter().filter(|mark| !changes.iter().any(|it| self.proposes(mark, it)));
        let stale =
            marks.map(|mark| mark.suggestion.id.clone()).filter(|id| !saving.unsaved.contains(id)).collect();
        self.discard(&self.suggestions().with_linked(&stale), SuggestionState::Withdrawn)?;
        self.advance();
        let mut written = Written::default();
        let own = self.propose(changes, saving.author, &mut written)?;
        Ok(Written {
            contested: (!own.is_empty()).then_some(Contested { own, taken_back: Vec::new() }),
            ..written
        })
    }
}

/// The changes of a merge in which the proposed side has its way, as it may where they will only be suggested.
pub(super) fn wanted_changes(base: &str, current: &str, proposed: &str) -> Vec<Replacement> {
    let Merge { mut changes, conflicts, .. } = merge(base, current, proposed);
    changes.extend(conflicts.into_iter().map(|it| Replacement::new(it.current, it.proposed)));
    changes.sort_by_key(|change| change.range);
    changes
}
