//! The file that a plan is synced with, and the texts that it has held.

use serde::{Deserialize, Serialize};

use crate::{
    ids::{ActorId, Label},
    text::Op,
    values::FileLink,
};

/// Each operation starts from the text that the file is known to hold. Each digest is of the text after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileEvent {
    /// `owner` is the person whose file it is.
    Linked {
        link: Box<FileLink>,
        owner: ActorId,
    },
    /// Another plan has the file now.
    Unlinked,
    Branch(Option<String>),
    Saved {
        op: Op,
        digest: String,
        by: ActorId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        contested: Option<Contested>,
    },
    /// A seat is about to write this. `by` is the agent whose change it is, if it is nobody else's.
    Writing {
        op: Op,
        digest: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<ActorId>,
    },
    Written,
    NotWritten,
    /// The person wants the file written again, although it is empty or gone.
    Recreate,
}

/// The suggestions that stand for what did not land of a save.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contested {
    /// Its own changes.
    pub own: Vec<Label>,
    /// What it would take back of newer text.
    pub taken_back: Vec<Label>,
}
