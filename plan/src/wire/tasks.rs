//! A plan's tasks on their way from the draft to a file, and the file's progress on its way back.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::tasks::{Risk, TaskHome, TaskProgress, TaskRow};
use crate::{
    ids::{Label, Revision},
    tasks::Mark,
    values::{DraftStage, DraftTask, TaskAnswer},
};

/// A plan's tasks, and what has become of its task draft.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskBoard {
    /// Names the latest draft, so that a decision cannot land on a newer one.
    pub draft: Option<String>,
    pub stage: Option<DraftStage>,
    /// The draft's tasks that will not be written.
    pub dropped: Vec<Label>,
    /// The draft's tasks whose section has changed since.
    pub flagged: Vec<Label>,
    /// What accepting the draft would write, while that is still to come.
    pub preview: Vec<TaskPreview>,
    /// The ids of the rows that it would mark as dropped.
    pub left_behind: Vec<u32>,
    /// The plan's own checklist, or else the task list's file as a seat last saw it.
    pub progress: Option<TaskProgress>,
    /// Set if `progress` has only the rows that have changed.
    pub changed: Option<ChangedRows>,
    /// Answers that are not in the file yet.
    pub answers: Vec<TaskAnswer>,
    /// Why the seat cannot read or write the file just now.
    pub trouble: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangedRows {
    /// How many rows there are now.
    pub len: usize,
    /// The place among them of each row that is sent.
    pub indices: Vec<usize>,
}

/// A task of the draft that is not dropped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskPreview {
    pub key: Label,
    /// What it waits for, once the dropped tasks are left out.
    pub after: Vec<Label>,
    /// The id of the row whose place it takes, and whose mark it keeps.
    pub replaces: Option<u32>,
}

/// An approved plan whose checklist is its task list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checklist {
    pub file: String,
    pub text: String,
    pub revision: Revision,
    pub is_finished: bool,
}

/// A person's change to one task of the draft. What is left out stays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct TaskEdit {
    pub draft: String,
    pub key: Label,
    pub title: Option<String>,
    pub risk: Option<Risk>,
    pub area: Option<String>,
    #[serde(rename = "dependsOn")]
    pub depends_on: Option<Vec<Label>>,
    /// What waited for a dropped task waits for what that one waited for.
    pub dropped: Option<bool>,
}

/// From the task commands, and from whoever writes the file: the primary's seat, or `planseat tasks import`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskCall {
    /// Gives the [`PendingWrites`].
    Pending,
    /// Accepts the draft, and gives the writes that put it wherever it is missing.
    Import,
    Report(WriteReport),
    /// Gives the [`Checklist`], or null.
    Checklist,
    /// Marks the tasks on these lines of it.
    Mark {
        revision: Revision,
        lines: Vec<usize>,
        mark: Mark,
    },
}

/// What there is to do in the file. Doing it twice does no harm.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PendingWrites {
    /// None while there is nothing to write or watch.
    pub home: Option<TaskHome>,
    pub write: Option<Vec<DraftTask>>,
    pub answers: Vec<TaskAnswer>,
    /// Where the plan's starting draft was, for an import.
    pub draft_path: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WriteReport {
    /// The draft that is now in the file.
    pub written: Option<String>,
    /// The answers that were written, or refused for good.
    pub answers: Vec<TaskAnswer>,
    pub progress: Option<TaskProgress>,
    pub trouble: Option<String>,
}
