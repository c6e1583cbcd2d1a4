//! How a plan's file stands, in the words that the page and the verbs pass on.

use std::io;

use planseat_plan::{
    Refusal, Revision,
    wire::{FileLink, FileState, FileStatus},
};

pub enum Standing {
    /// The file has the plan up to this revision.
    Synced(Revision),
    Amended,
    Paused {
        is_absent: bool,
    },
    Missing,
    Empty,
    Unreadable(Refusal),
    Unwritable(io::Error),
}

impl Standing {
    pub fn show(&self, FileLink { name, branch, .. }: &FileLink, status: &mut FileStatus) {
        let (state, problem) = match self {
            Self::Synced(revision) => {
                (status.state, status.revision, status.problem) = (FileState::Synced, Some(*revision), None);
                return;
            }
            Self::Amended => (
                FileState::Amended,
                format!(
                    "{name} differs from the approved plan. It is left alone until that is accepted or rejected."
                ),
            ),
            Self::Paused { is_absent } => {
                let [here, home] = [&status.branch, branch].map(|branch| match branch {
                    Some(branch) => format!("the branch {branch}"),
                    None => "a detached commit".into(),
                });
                let how = if *is_absent { "is absent" } else { "differs" };
                let way_on = format!("It resumes on {home}, or when the page is told to follow");
                (FileState::Paused, format!("Sync is paused: {name} {how} on {here}. {way_on}."))
            }
            Self::Missing => (
                FileState::Missing,
                format!("{name} is gone. The plan is kept. If the file was moved, open it in its new place."),
            ),
            Self::Empty => (
                FileState::Empty,
                format!("{name} is empty, so nothing is taken from it or written to it. The plan is kept."),
            ),
            Self::Unreadable(Refusal { message, hint, .. }) => (
                FileState::Unreadable,
                format!("Nothing is taken from {name} or written to it: {message}. {hint}"),
            ),
            Self::Unwritable(error) => (
                FileState::Unwritable,
                format!(
                    "{name} cannot be written: {error}. The changes are kept, and written as soon as it can be."
                ),
            ),
        };
        (status.state, status.problem) = (state, Some(problem));
    }
}
