//! What has changed in the working tree since a plan was approved. A seat gives it, and the channel stores none of it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum WorkQuery {
    Changes,
    /// Of one changed file: in one step, or else since the base.
    Diff {
        path: String,
        step: Option<u32>,
    },
    /// The working trees of the repository.
    Trees,
    /// Chooses what is compared with what, for everyone, and gives the changes.
    Compare {
        tree: String,
        base: WorkBase,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum WorkBase {
    Approval,
    /// Of a plan that has been reopened and approved again.
    FirstApproval,
    /// A branch, a tag or a commit.
    Commit(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Work {
    pub tree: String,
    /// It is the working tree of the plan's seat.
    pub is_own_tree: bool,
    pub base: WorkBase,
    pub was_approved_before: bool,
    /// What stands before the first heading, and then the title of each heading. A section is named by its index.
    pub sections: Vec<String>,
    /// In the order of their paths, without the plan's file and its task list.
    pub files: Vec<WorkFile>,
    /// The files that the plan names, and that have not changed.
    pub untouched: Vec<Untouched>,
    /// The last is the work since the last tick.
    pub steps: Vec<WorkStep>,
    pub notices: Vec<WorkNotice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkFile {
    pub path: String,
    pub change: FileChange,
    /// Its earlier path, if it was renamed.
    pub from: Option<String>,
    pub added: usize,
    pub removed: usize,
    /// With none, it is not in the plan.
    pub sections: Vec<usize>,
    /// The plan names it only among its non-goals.
    pub is_non_goal: bool,
    /// A lock file, or one that a tool wrote.
    pub is_generated: bool,
    /// Why it has no lines to show.
    pub note: Option<String>,
    /// Differs whenever its diff does.
    pub stamp: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Untouched {
    pub path: String,
    pub sections: Vec<usize>,
}

/// What changed between two ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkStep {
    pub number: u32,
    /// The ids of the tasks whose tick ended it.
    pub tasks: Vec<u32>,
    pub files: Vec<WorkFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkNotice {
    pub text: String,
    /// The base that would mend it.
    pub base: Option<WorkBase>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkingTree {
    pub root: String,
    pub branch: Option<String>,
}

/// The files in which the work departs from the plan. Only a seat knows them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Departures {
    pub untouched: Vec<String>,
    pub unplanned: Vec<String>,
}
