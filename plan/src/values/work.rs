//! The kinds and states of requests, comments, suggestions, runs and orders.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    ids::{ActorId, MessageNumber, Time},
    text::merge::Neighbours,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RequestKind {
    /// A change to a selection.
    Edit,
    /// A question.
    Chat,
    /// A piece of work.
    Task,
    /// Breaking the approved plan into tasks.
    Breakdown,
    /// Comments and edits, sent together.
    Review,
    /// Carrying the approved plan out, for a hosted agent.
    Build,
    /// Holding the work against the approved plan.
    Check,
    /// Opened by the agent, passing on what the person told it elsewhere.
    Relayed,
    /// Opened by the agent, in its own words.
    Raised,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum Outcome {
    Changed,
    Answered,
    NeedsInput,
    Declined,
    Warning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CommentState {
    /// It, or a person's change or reply to it, has not gone to an agent yet.
    Unsent,
    Sent,
    Resolved,
    /// Drop the record.
    Deleted,
}

/// An agent's opinion of the code, held against a sentence of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum Verdict {
    Kept,
    Broken,
    NotDone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionKind {
    Insert,
    Delete,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionState {
    Pending,
    /// Its markup was broken or copied. Rejecting it discards what is left.
    Damaged,
    Accepted,
    Rejected,
    Withdrawn,
    /// It was closed because its old text had been rewritten. It can still be accepted with `force`.
    Outdated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum RunState {
    Working,
    Done,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[schemars(inline)]
pub struct Step {
    pub text: String,
    #[serde(default)]
    pub done: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum VersionCause {
    Start,
    Capture,
    Run,
    Submit,
    Approval,
    Restore,
    /// The text that a restore or an undo was about to change.
    Replaced,
}

/// One agent's share of an order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Part {
    /// None if the plan had no primary.
    pub agent: Option<ActorId>,
    /// The order named this agent. Otherwise the part follows the primary's place.
    pub named: bool,
    /// What the agent receives.
    pub text: String,
    /// What its share of a review looks for.
    pub angle: Option<String>,
    pub state: PartState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PartState {
    /// Its agent waits for the person's answer.
    Held {
        until: Time,
    },
    /// From here on, the request tells how it stands.
    Sent {
        request: MessageNumber,
    },
    Dropped,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct QuotedEdit {
    /// Text of the plan. Only its line wrapping may differ.
    pub quote: String,
    /// What to put in its place.
    pub text: String,
    /// Look only under this heading.
    pub section: Option<String>,
    /// Which match, counting from 1, if there are several.
    pub occurrence: Option<usize>,
}

impl Outcome {
    /// Whether the person is to answer in turn.
    pub fn asks(self) -> bool {
        matches!(self, Self::NeedsInput | Self::Warning)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl SuggestionKind {
    /// By the halves that it has.
    pub(crate) fn of(old: bool, new: bool) -> Self {
        match (old, new) {
            (true, true) => Self::Replace,
            (true, false) => Self::Delete,
            (false, _) => Self::Insert,
        }
    }
}

impl Part {
    pub(crate) fn is_held(&self) -> bool {
        matches!(self.state, PartState::Held { .. })
    }
}

/// A request's selection as an agent saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Seen {
    InPlace {
        digest: String,
        neighbours: Neighbours,
    },
    /// Version 0.1.0 kept only this.
    Digest(String),
}

/// A hosted agent's failed attempt at a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Miss {
    pub by: ActorId,
    pub cause: String,
    pub at: Time,
}

/// One place that an agent changed for a comment. Long texts are cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ReplyChange {
    /// None if the change was made at once.
    pub suggestion: Option<String>,
    pub old: String,
    pub new: String,
}
