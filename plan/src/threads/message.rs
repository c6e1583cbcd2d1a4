//! The messages of a thread, and what is kept beside those that open a request or a comment.

use serde::{Deserialize, Serialize};

use super::delivery::Delivery;
use crate::{
    event::{Answer, Content, Notification, Prompt},
    ids::{ActorId, Label, MessageNumber, Time},
    values::{CodePlace, CommentState, RequestKind, Verdict},
};

/// It never changes once it is posted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub number: MessageNumber,
    /// The first message of its thread.
    pub thread: MessageNumber,
    pub from: ActorId,
    pub text: String,
    pub content: Content,
    pub at: Time,
}

impl Message {
    pub fn prompt(&self) -> Option<&Prompt> {
        if let Content::Request(prompt) = &self.content { Some(prompt) } else { None }
    }

    pub fn answer(&self) -> Option<&Answer> {
        if let Content::Answer(answer) = &self.content { Some(answer) } else { None }
    }

    pub fn notification(&self) -> Option<&Notification> {
        if let Content::Notification(notification) = &self.content { Some(notification) } else { None }
    }

    /// For the words of a comment's thread.
    pub fn is_by_agent(&self) -> bool {
        matches!(
            self.content,
            Content::Comment { by_agent: true, .. } | Content::Reply { by_agent: true, .. }
        )
    }
}

/// What has been done about a request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// The latest lines of progress.
    pub progress: Vec<(String, Time)>,
    pub suggestions: Vec<Label>,
    pub runs: Vec<Label>,
    pub answer: Option<MessageNumber>,
}

/// A message that asks something of an agent, with all that belongs to it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub number: MessageNumber,
    pub message: &'a Message,
    pub prompt: &'a Prompt,
    pub delivery: &'a Delivery,
    pub work: &'a Work,
    pub answer: Option<&'a Message>,
}

impl Request<'_> {
    pub fn is_breakdown(&self) -> bool {
        self.prompt.kind == RequestKind::Breakdown
    }

    /// Whether its answer is a question or a warning.
    pub fn asked_back(&self) -> bool {
        self.answer.and_then(Message::answer).is_some_and(|answer| answer.outcome.asks())
    }

    pub fn has_landed(&self) -> bool {
        !(self.work.suggestions.is_empty() && self.work.runs.is_empty())
    }

    /// A review that no seat is working on does not hold up approval: its comments do, until they are resolved.
    pub fn blocks_approval(&self) -> bool {
        self.delivery.is_open()
            && (self.prompt.kind != RequestKind::Review || self.delivery.claim().is_some())
    }
}

/// How a comment's thread stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    /// Of its first message.
    pub number: MessageNumber,
    pub id: Label,
    pub author: ActorId,
    pub quote: Option<String>,
    pub code: Option<CodePlace>,
    pub verdict: Option<Verdict>,
    pub state: CommentState,
    /// The message and its corrections.
    pub wordings: Vec<MessageNumber>,
    pub replies: Vec<MessageNumber>,
    /// The reviews that have sent it.
    pub reviews: Vec<MessageNumber>,
}

impl Comment {
    pub fn is_open(&self) -> bool {
        matches!(self.state, CommentState::Unsent | CommentState::Sent)
    }
}
