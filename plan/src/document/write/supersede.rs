//! An agent with no seat cannot revise its suggestions, so its capture takes their place.

use std::collections::BTreeSet;

use super::{action::Proposal, changes::Changes, staged::Staged};
use crate::{
    document::Mark,
    error::CommandError,
    ids::Label,
    text::{self, Replacement},
    values::SuggestionState,
};

/// A new block may be stated on either side of a blank line.
const SLACK: usize = 2;

impl Staged<'_> {
    /// The changes of a capture. The suggestions that it makes needless are withdrawn first: the writer's own
    /// in its way, and any whose very change it makes. One that the person has edited stays.
    pub(super) fn superseding(&mut self, base: &str, text: &str) -> Result<Changes, CommandError> {
        let proposal = Proposal::Capture { base, text };
        let changes = self.resolve(&proposal, false)?;
        let own = (self.marks_in_the_way(&changes).into_iter())
            .filter(|mark| mark.suggestion.actor.as_ref() == Some(self.write.by));
        let made = self.marks().into_iter().filter(|mark| self.makes(&changes.replacements, mark));
        let needless = own.chain(made).filter(|mark| self.is_as_proposed(mark));
        let ids: BTreeSet<Label> = needless.map(|mark| mark.suggestion.id.clone()).collect();
        if ids.is_empty() {
            return Ok(changes);
        }
        let mut ids = self.suggestions().with_linked(&ids);
        ids.retain(|id| self.mark(id).is_ok_and(|mark| self.is_as_proposed(&mark)));
        self.discard(&ids, SuggestionState::Withdrawn)?;
        self.advance();
        self.resolve(&proposal, false)
    }

    /// Whether the person has left its new half alone.
    pub(super) fn is_as_proposed(&self, Mark { suggestion, layout }: &Mark<'_>) -> bool {
        !suggestion.is_damaged() && text::digest(&self.half(layout.new)) == suggestion.proposed
    }

    fn makes(&self, changes: &[Replacement], Mark { layout, .. }: &Mark<'_>) -> bool {
        let near = layout.range.widened(SLACK);
        let changes = &changes[changes.partition_point(|change| change.range.to < near.from)..];
        changes.iter().take_while(|change| change.range.from <= near.to).any(|change| {
            change.text.trim() == self.half(layout.new).trim()
                && self.clean_slice(change.range).trim() == self.half(layout.old).trim()
        })
    }
}
