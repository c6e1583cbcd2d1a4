//! The one way in which the text changes, other than by typing.
//!
//! [`Document::write`] resolves a proposal into replacements at the head, checks them against locks,
//! suggestions and limits, and gives the events that land them. It changes nothing itself.

mod action;
mod land;
mod quote;
mod rebase;
mod resolve;
mod settle;
mod undo;
mod validate;

pub use action::{Action, Landing, Proposal, Write, Written};

use super::{markup, state::Document};
use crate::{
    error::CommandError,
    event::DocumentEvent,
    ids::Label,
    refusal::{Code, Refusal},
    text::{self, Range, Replacement},
    values::SuggestionState,
};

impl Document {
    pub(crate) fn write(&self, write: &Write<'_>) -> Result<Written, CommandError> {
        match &write.action {
            Action::Change(proposal @ Proposal::Restore(_), landing) => {
                let changes = self.resolve(proposal, landing)?;
                match self.marks_touched_by(&changes).as_slice() {
                    [] => Ok(self.land(&changes, landing, write)?),
                    in_the_way => {
                        self.after(self.settle(in_the_way, SuggestionState::Rejected, write), write)
                    }
                }
            }
            Action::Change(proposal, landing) => {
                let changes = self.resolve(proposal, landing)?;
                self.check_allowed(&changes)?;
                Ok(self.land(&changes, landing, write)?)
            }
            Action::Revise { id, text, landing } => self.revise(id, *text, landing, write),
            Action::Decide { ids, verdict, reason } => {
                Ok(Written::of(self.decide(ids, *verdict, *reason, write)?))
            }
            Action::Undo(runs) => {
                let mut pending = self.marks();
                pending.retain(|mark| mark.suggestion.run.is_some_and(|run| runs.contains(&run)));
                match pending.as_slice() {
                    [] => Ok(Written::of(self.undo(runs, write)?)),
                    pending => self.after(self.settle(pending, SuggestionState::Rejected, write), write),
                }
            }
        }
    }

    /// Makes a write on the document as it will be after these events.
    fn after(&self, events: Vec<DocumentEvent>, write: &Write<'_>) -> Result<Written, CommandError> {
        let mut written = self.with(&events, write).write(write)?;
        written.events.splice(0..0, events);
        Ok(written)
    }

    /// A copy to work out further events on.
    fn with(&self, events: &[DocumentEvent], write: &Write<'_>) -> Self {
        let mut next = self.clone();
        events.iter().for_each(|event| next.apply(event, write.now, 0));
        next
    }

    /// What no agent may write.
    fn check_allowed(&self, changes: &[Replacement]) -> Result<(), Refusal> {
        changes.iter().try_for_each(|change| crate::limits::check_no_nul(&change.text))?;
        self.locks().into_iter().try_for_each(|(lock, range)| lock.check(self.text(), range, changes))?;
        self.check_clear_of_suggestions(changes)
    }

    /// Withdraws the writer's own suggestion and, given new text, proposes that in its place.
    fn revise(
        &self,
        id: &Label,
        text: Option<&str>,
        landing: &Landing<'_>,
        write: &Write<'_>,
    ) -> Result<Written, CommandError> {
        let mark = self.mark(id)?;
        let (suggestion, layout) = (mark.suggestion, &mark.layout);
        if suggestion.actor.as_ref() != Some(write.by) {
            return Err(Code::Forbidden.because(format!("suggestion {id} is someone else's")).into());
        }
        if suggestion.is_damaged() || text::digest(&self.half(layout.new)) != suggestion.proposed {
            let conflict = self.conflict(layout.new.unwrap_or(layout.range));
            return Err(conflict.hint("The person is editing this suggestion; leave it to them.").into());
        }
        let old = self.half(layout.old);
        let range = Range::sized(layout.range.from, old.chars().count());
        let change = text.filter(|text| *text != old).map(|text| Replacement::new(range, text));
        let withdrawal = self.settle(std::slice::from_ref(&mark), SuggestionState::Withdrawn, write);
        let Some(change) = change else { return Ok(Written::of(withdrawal)) };
        markup::check_plain("the new text", &change.text)?;
        let (next, changes) = (self.with(&withdrawal, write), [change]);
        next.check_allowed(&changes)?;
        let request = write.request.or(suggestion.request);
        let mut written = next.land(&changes, landing, &Write { request, ..write.clone() })?;
        written.events.splice(0..0, withdrawal);
        Ok(written)
    }
}
