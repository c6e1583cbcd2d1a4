//! What is stored: a plan's log is a list of [`Entry`], and each holds the events of one command.
//!
//! An event says what changed, and never repeats a record. The JSON of these types, and of the value
//! types in them, is the store's format: to rename one in the code, keep its name with `#[serde(rename)]`.

mod approval;
mod document;
mod file;
mod roster;
mod threads;

use std::sync::Arc;

pub use approval::{ApprovalEvent, BoardEvent, Sections};
pub use document::{AnchorKey, Cause, DocumentEvent, Edit, NewSuggestion, Rejection, RunChange, Setting};
pub use file::{Contested, FileEvent};
pub use roster::{AgentChange, OrderChange, OrderEvent, Planning, RosterEvent};
use serde::{Deserialize, Serialize};
pub use threads::{
    Answer, Content, DeliveryChange, Notification, Post, Prompt, Response, Review, ThreadEvent,
};

use crate::{
    ids::{ActorId, ClientId, Revision, Time},
    text::Op,
    values::Source,
};

/// One commit: all that one command did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Time,
    /// The revision after it.
    pub revision: Revision,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<Sender>,
    pub events: Vec<Event>,
}

/// Identifies a client's frame, however often it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sender {
    pub actor: ActorId,
    pub client: ClientId,
    pub seq: u64,
}

impl Entry {
    pub fn edits(&self) -> impl DoubleEndedIterator<Item = &Arc<Edit>> {
        self.events.iter().filter_map(|event| match event {
            Event::Document(DocumentEvent::Edited(edit)) => Some(edit),
            _ => None,
        })
    }

    /// The sender's own operation, if that is what this is.
    pub fn own_edit(&self) -> Option<&Edit> {
        self.edits().next().filter(|edit| matches!(edit.cause, Cause::Typed(..))).map(AsRef::as_ref)
    }
}

macro_rules! events {
    ($($part:ident($event:ty)),*) => {
        /// Each event belongs to one part of a plan.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Event {
            $($part($event)),*
        }

        $(impl From<$event> for Event {
            fn from(event: $event) -> Self {
                Self::$part(event)
            }
        })*
    };
}

events!(
    Origin(OriginEvent),
    Document(DocumentEvent),
    Thread(ThreadEvent),
    Roster(RosterEvent),
    Order(OrderEvent),
    Approval(ApprovalEvent),
    Board(BoardEvent),
    File(FileEvent)
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OriginEvent {
    /// With the digest of the starting draft.
    Started {
        source: Box<Source>,
        digest: String,
    },
    Titled(String),
    /// The digest of an export.
    Exported(String),
    /// The revision of the last export.
    ExportedAt(Revision),
    /// The page of a newer plan that was started from the same file.
    Succeeded(String),
    /// The page of the plan that had the file before, and has lost it to this one.
    Preceded(String),
    Captured(Box<Round>),
    /// Whether a person calls this reference right.
    Confirmed(String, bool),
}

/// The text that an agent sent last. Feedback is whatever has happened since.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// An index into the plan's versions.
    pub version: usize,
    /// None for the starting draft.
    #[serde(default)]
    pub by: Option<ActorId>,
    /// The digest of the text as it was sent.
    pub digest: String,
    /// From that version's text to the text as it was sent, if a merge made them differ.
    pub unmerge: Option<Op>,
    /// How many runs, rejections and messages the plan had.
    pub runs: usize,
    pub rejections: usize,
    pub messages: usize,
}
