//! How an item stands.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "TaskStatus")]
pub enum Status {
    Todo,
    Doing,
    Done,
    Dropped,
    Later,
    Question,
    Answered,
}

impl Status {
    pub fn mark(self) -> Mark {
        match self {
            Self::Todo => Mark::Todo,
            Self::Doing => Mark::Doing,
            Self::Done => Mark::Done,
            Self::Dropped => Mark::Dropped,
            Self::Later => Mark::Later,
            Self::Question | Self::Answered => Mark::Question,
        }
    }

    pub(crate) fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Dropped | Self::Answered)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    /// The status of a task above it that is dropped or put off, and speaks for it too.
    pub inherited: Option<Status>,
    /// What comes after it may start. A heading or a graft is finished once all its tasks are.
    pub finished: bool,
    /// It, or an item above it, comes after something unfinished.
    pub blocked: bool,
    pub holds_tasks: bool,
    pub holds_open: bool,
}
