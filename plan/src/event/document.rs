//! Changes to the text, and to what is attached to it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    ids::{ActorId, ClientId, Label, MessageNumber, Revision, RunNumber, Stamp},
    text::{
        Op, Range,
        merge::{Move, Neighbours},
    },
    values::{RunState, Step, SuggestionState, VersionCause},
};

/// Ranges refer to the text as it stands after the events before them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DocumentEvent {
    Created(String),
    Edited(Arc<Edit>),
    /// The whole text, so that old revisions need not be rebuilt from far away.
    Snapshot(String),
    Anchored(AnchorKey, Range),
    /// With an id that is known, that suggestion has moved or is open again.
    Suggested(Box<NewSuggestion>),
    /// What stands around a suggestion, to tell later whether it still fits. None has it read again.
    Situated(Label, Option<Box<Setting>>),
    /// These suggestions are parts of one move, and are decided together.
    Linked(Vec<Label>),
    /// Whether the person has rewritten its old text so that it no longer fits.
    Outdated(Label, bool),
    /// An edit broke its markup.
    Damaged(Label),
    /// An edit copied its markup. `pieces` go when it is discarded.
    Copied {
        id: Label,
        pieces: Vec<Range>,
    },
    Settled(Label, SuggestionState),
    Rejected(Box<Rejection>),
    Locked {
        id: Label,
        by: ActorId,
        range: Range,
    },
    Unlocked(Label),
    /// Runs are numbered in the order that they open.
    RunOpened {
        label: Label,
        actor: ActorId,
        request: Option<MessageNumber>,
        state: RunState,
    },
    Run(RunNumber, RunChange),
    /// `hidden` is the markup and the proposed text of the suggestions that were open.
    Version {
        hash: String,
        cause: VersionCause,
        by: Option<ActorId>,
        hidden: Vec<Range>,
    },
}

/// What an anchor holds the place of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnchorKey {
    Message(MessageNumber),
    Lock(Label),
    Suggestion(Label),
}

/// One committed operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The revision that it produces.
    pub revision: Revision,
    pub stamp: Stamp,
    pub by: ActorId,
    pub op: Op,
    /// All that it deleted, end to end, which makes it reversible.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub removed: String,
    /// What it deletes and inserts again unchanged, in the order of the text before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A client's own operation, with its sequence number.
    Typed(ClientId, u64),
    /// A write that the channel made for someone, perhaps as part of a run.
    Wrote(Option<RunNumber>),
    /// Suggestions were settled. The listed deletions are their runs' doing.
    Settled(Vec<(Range, RunNumber)>),
    Undid(Vec<RunNumber>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewSuggestion {
    pub id: Label,
    /// The label in its trailer.
    pub author: String,
    /// None for a mark that came with the starting draft.
    pub actor: Option<ActorId>,
    /// The mark and its trailer.
    pub range: Range,
    pub old: Option<Range>,
    pub new: Option<Range>,
    /// The digest of the new half.
    pub proposed: String,
    pub request: Option<MessageNumber>,
    pub run: Option<RunNumber>,
}

/// The text outside a suggestion that gives it its meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub neighbours: Neighbours,
    /// What it inserts stood beside it already, so the repetition is meant.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeats: bool,
    /// The words of the item that it adds a block under, and their digest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<(Range, String)>,
    /// For a part of a move: the digest of what else is on its lines, which would stay behind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest: Option<String>,
}

/// A rejected suggestion's halves, kept for its author to learn from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub id: Label,
    pub old: String,
    pub new: String,
    pub reason: Option<String>,
    /// Where it was in the clean text of that time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<[usize; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunChange {
    State(RunState),
    Steps(Vec<Step>),
    /// It wrote more, and so is no longer reviewed.
    Wrote {
        words_added: usize,
        words_removed: usize,
        removed_sections: Vec<String>,
    },
    /// It wrote by saving the plan's file.
    InFile,
    Reviewed,
    Undone,
    /// What its undo or redo did: how many places it changed, and the text that it left because someone
    /// had rewritten it.
    Reverted {
        changes: usize,
        kept: Vec<String>,
    },
    /// Its undo closed these suggestions of others as outdated.
    Displaced(Vec<Label>),
    Redone,
}
