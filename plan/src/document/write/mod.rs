//! The one way in which the text changes, other than by typing.
//!
//! [`Document::write`] resolves a proposal into changes at the head, checks them against locks,
//! suggestions and limits, and gives the events that land them. It changes nothing itself.

mod action;
mod amend;
mod changes;
mod contest;
mod copy;
mod land;
mod linking;
mod merging;
mod placing;
mod quote;
mod reopen;
mod resolve;
mod rules;
mod save;
mod settle;
mod staged;
mod suggest;
mod supersede;
mod ticks;
mod undo;
mod validate;

pub use action::{Action, Landing, Proposal, SavedRun, Saving, Write, Written};
use staged::Staged;

use super::state::Document;
use crate::{error::CommandError, limits, text::Replacement, values::SuggestionState};

impl Document {
    pub(crate) fn write(&self, write: &Write<'_>) -> Result<Written, CommandError> {
        let mut staged = Staged::new(self, write);
        let mut written = Written::default();
        match &write.action {
            Action::Change(Proposal::Restore(text), landing) => {
                let changes = staged.overriding(&staged.turning_into(text))?;
                written = staged.land(&changes, landing)?;
            }
            Action::Change(Proposal::Capture { base, text }, landing) => {
                let changes = staged.superseding(base, text)?;
                staged.check_allowed(&changes, write)?;
                written = staged.land(&changes, landing)?;
            }
            Action::Change(proposal, landing) => {
                let changes = staged.allowed(proposal, matches!(landing, Landing::Suggest { .. }))?;
                written = staged.land(&changes, landing)?;
            }
            Action::Revise { id, text, landing } => written = staged.revise(id, *text, landing)?,
            Action::Save(saving) => written = staged.save(saving)?,
            Action::Mark(marks) => staged.mark_tasks(marks)?,
            Action::Copy { base, text, author, amends } => {
                written = staged.take_copy(base, text, author, *amends)?
            }
            Action::Propose { change, author } => {
                let changes = vec![Replacement::clone(change)];
                limits::check_no_nul(&change.text)?;
                staged.check_clear_of_suggestions(&changes.clone().into())?;
                written = staged.suggest(&changes, author, None)?;
            }
            Action::Accept { ids, force } => staged.accept(ids, *force)?,
            Action::Reject { ids, reason } => staged.reject(ids, *reason)?,
            Action::Withdraw(ids) => staged.discard(ids, SuggestionState::Withdrawn)?,
            Action::Reopen(ids) => staged.reopen(ids)?,
            Action::Undo(runs) => staged.undo(runs)?,
            Action::Redo(run) => staged.redo(*run)?,
        }
        Ok(staged.finish(written))
    }
}
