//! The approval, and the tasks that follow it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    ids::{ActorId, Label, Revision},
    tasks::TaskRow,
    values::{Amendment, DraftTask, Report, WorkMode},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalEvent {
    Approved {
        by: ActorId,
        revision: Revision,
        note: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mode: Option<WorkMode>,
        /// The name of the hosted agent that is to build it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        builder: Option<String>,
    },
    /// These suggestions are amendments that someone asked for, and not just what a save of the file differs in.
    Proposed {
        suggestions: Vec<Label>,
        reason: Option<String>,
    },
    Accepted(Vec<Amendment>),
    /// An amendment was accepted, and this revision is the approved one now.
    Amended(Revision),
    Reported(Report),
    /// With false, that is taken back.
    Done(bool),
    Reopened,
}

/// A digest of the text under each heading, subsections included.
pub type Sections = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BoardEvent {
    /// What is in the file from an earlier draft stays on the board.
    Drafted {
        name: String,
        by: ActorId,
        revision: Revision,
        tasks: Vec<DraftTask>,
        sections: Sections,
    },
    /// It takes the place of the draft's task with the same key.
    TaskEdited(DraftTask),
    TaskDropped(Label, bool),
    /// The draft is to be written under this heading.
    Accepted {
        by: ActorId,
        heading: String,
    },
    Written,
    /// Answers are numbered as they are given.
    Answered {
        by: ActorId,
        place: String,
        question: String,
        text: String,
    },
    AnswerRefused(u64, String),
    /// It is in the file, or was dismissed.
    AnswerRemoved(u64),
    /// The file has `len` rows, of which these, with their indices, are new.
    Progress {
        file: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        folder: Option<String>,
        /// They are the plan's own checklist.
        #[serde(default)]
        in_plan: bool,
        done: usize,
        total: usize,
        left_out: usize,
        len: usize,
        rows: Vec<(usize, TaskRow)>,
    },
    Trouble(Option<String>),
    /// The headings whose sections differ from when the draft was made, and from when the accepted one was.
    Flagged {
        drafted: BTreeSet<String>,
        accepted: BTreeSet<String>,
    },
    /// From now on the tasks are held against these sections.
    Unflagged(Sections),
}
