//! Why a command did not run.

use std::ops::RangeInclusive;

use crate::{
    ids::Revision,
    refusal::Refusal,
    text::{BadRange, markdown::NoSuchSection},
};

/// The plan is unchanged.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Give the plan's history these edits from the log, and try again.
    #[error("the edits of revisions {0:?} are not in memory")]
    NeedsHistory(Vec<RangeInclusive<Revision>>),
    /// Give the plan's history the entry at this position of the log, and try again.
    #[error("the snapshot at position {0} is not in memory")]
    NeedsSnapshot(u64),
}

impl From<BadRange> for CommandError {
    fn from(error: BadRange) -> Self {
        Self::Refused(error.into())
    }
}

impl From<NoSuchSection> for CommandError {
    fn from(error: NoSuchSection) -> Self {
        Self::Refused(error.into())
    }
}
