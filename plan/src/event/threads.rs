//! Messages, and what becomes of those that go to an agent.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{
    ids::{ActorId, Label, MessageNumber, OrderNumber, Revision, RunNumber},
    text::Range,
    values::{Amendment, CodePlace, CommentState, Miss, Outcome, ReplyChange, RequestKind, Seen, Verdict},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadEvent {
    /// Messages are numbered in the order that they are posted.
    Posted(Box<Post>),
    Delivery(MessageNumber, DeliveryChange),
    /// A line on what the agent is doing about a request.
    Progress(MessageNumber, String),
    /// Something was written for a request.
    Landed {
        request: MessageNumber,
        suggestions: Vec<Label>,
        run: Option<Label>,
    },
    /// Of the comment with this first message.
    Comment(MessageNumber, CommentState),
    /// The question in this request's answer no longer waits for the person.
    QuestionDismissed(MessageNumber),
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Post {
    /// The first message of its thread; None if it opens one.
    pub thread: Option<MessageNumber>,
    pub from: ActorId,
    pub text: String,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// It waits for an agent.
    Request(Box<Prompt>),
    /// It closes a request.
    Answer(Box<Answer>),
    /// It waits for an agent, and needs no answer.
    Notification(Notification),
    /// It opens a comment's thread. Its anchor, if it has one, is under its own number.
    Comment {
        id: Label,
        quote: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        code: Option<CodePlace>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        verdict: Option<Verdict>,
        by_agent: bool,
    },
    Reply {
        by_agent: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        changes: Vec<ReplyChange>,
    },
    /// New words for the comment. A review that was sent before keeps the old ones.
    Correction,
}

/// What was asked, besides the words.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub id: Label,
    pub kind: RequestKind,
    /// The agent that it is for; by default the primary.
    pub to: Option<ActorId>,
    /// The message whose anchor is its selection: its own, or an earlier one's of its thread.
    pub anchor: Option<MessageNumber>,
    /// The empty range that a question came with, which selects nothing.
    pub placeholder: Option<Range>,
    /// The selected text when it was asked, and what tells whether it has changed.
    pub quote: Option<String>,
    pub selection: Option<Seen>,
    pub code: Option<CodePlace>,
    pub section: Option<String>,
    /// The id by which its sender named the thread.
    pub continues: Option<Label>,
    pub confirm: Option<bool>,
    pub order: Option<OrderNumber>,
    /// The approved revision that is to be broken into tasks.
    pub revision: Option<Revision>,
    pub review: Option<Review>,
    /// The name of the hosted agent that is to take it. No other agent gets it.
    pub hosted: Option<String>,
}

impl Prompt {
    pub fn new(id: Label, kind: RequestKind) -> Self {
        let (to, anchor, placeholder, quote, selection, section) = Default::default();
        let (continues, confirm, order, revision, review) = Default::default();
        Self {
            id,
            kind,
            to,
            anchor,
            placeholder,
            quote,
            selection,
            code: None,
            section,
            continues,
            confirm,
            order,
            revision,
            review,
            hosted: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The comments that it sends, as they stand at this message.
    pub comments: Vec<MessageNumber>,
    pub note: Option<String>,
    /// The person's own edits, as the list that an agent reads.
    pub edits: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub request: MessageNumber,
    pub outcome: Outcome,
    pub choices: Vec<String>,
    pub response: Option<Response>,
}

/// What a `respond` did, so that the same one can be told the same again.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    /// Of its input.
    pub digest: String,
    pub revision: Revision,
    pub suggestions: Option<Vec<Label>>,
    pub run: Option<Label>,
    pub ranges: Option<Vec<Range>>,
    pub diff: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notification {
    RunStopped(RunNumber),
    RunReviewed(RunNumber),
    RunUndone(RunNumber),
    RunRedone(RunNumber),
    Approved {
        revision: Revision,
        note: Option<String>,
    },
    Reopened {
        revision: Revision,
    },
    Amended {
        revision: Revision,
        amendments: Vec<Amendment>,
    },
    /// `proposer` is the agent that hears of it, if that is not the one that builds.
    AmendmentsRejected {
        amendments: Vec<Amendment>,
        reason: Option<String>,
        proposer: Option<ActorId>,
    },
    /// With false, that is taken back.
    Done(bool),
    TasksWritten {
        file: Option<String>,
        count: usize,
    },
    TaskAnswered {
        place: String,
        question: String,
        answer: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryChange {
    /// A seat has printed it, with the selection of this digest.
    Claimed { agent: ActorId, selection: Option<Seen> },
    /// It was printed for this reader, who has no seat.
    Read(ActorId),
    /// Its agent did something about it.
    Active,
    /// Its agent's seat has started again, so it waits again.
    Released,
    /// It was taken from its agent, whose late answer will be refused.
    HandedOn,
    /// The agent that it named takes no more requests, so it is for the primary.
    Unaddressed,
    /// Nobody came for it, so it is for this hosted agent. An earlier holder's late answer will be refused.
    TakenOver(ActorId),
    /// It waits again, but not for the agent that failed. One that was taken over is for the primary again.
    Failed(Miss),
    /// It is for the agent that failed, once more.
    Retried,
    /// The path of an earlier holder's unfinished copy.
    DraftLeft(String),
    /// It was delivered, and needs no answer.
    Closed,
    /// Its sender, or their loss of access, withdrew it.
    TakenBack,
    /// The run that worked on it was stopped.
    Stopped,
}
