//! A save of an approved plan's file.

use super::{
    action::{Saving, Written},
    placing::readable,
    staged::Staged,
};
use crate::{
    document::state::Document,
    event::{Cause, Contested},
    refusal::Refusal,
    text::{
        self, Range, Replacement,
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
        let mut wanted =
            overriding(saving.base, &self.all_accepted().applied_to(&self.marked()), saving.text);
        let mut ticks = self.turning_into(&wanted).changes;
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
        let changes = readable(self.clean().rope(), self.turning_into(&wanted).changes);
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
}

/// The changes of a merge in which the proposed side has its way, as it may where they will only be suggested.
pub(super) fn wanted_changes(base: &str, current: &str, proposed: &str) -> Vec<Replacement> {
    let Merge { mut changes, conflicts, .. } = merge(base, current, proposed);
    changes.extend(conflicts.into_iter().map(|it| Replacement::new(it.current, it.proposed)));
    changes.sort_by_key(|change| change.range);
    changes
}

impl Document {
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
