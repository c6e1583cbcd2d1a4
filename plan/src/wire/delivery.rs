//! What a seat gets from the queue, and what it sends back once the agent has it.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    code::CodeExcerpt,
    envelope::Envelope,
    review::{Declined, ImageFile, Printed, Remark, Turn, is_zero},
    signal::Intent,
};
use crate::{
    ids::{Label, Revision},
    text::Range,
    values::{Amendment, Role, Seen},
};

/// The signals that an agent is sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", content = "payload")]
pub enum ToAgent {
    #[serde(rename = "ask.request")]
    Ask(Box<RequestPayload>),
    #[serde(rename = "agent.request")]
    Task(Box<RequestPayload>),
    #[serde(rename = "plan.tasks.request")]
    Breakdown {
        request: Label,
        revision: Revision,
        /// The person's answer, if the agent had asked something about it.
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    #[serde(rename = "run.stop")]
    StopRun { run: Option<Label> },
    #[serde(rename = "run.reviewed")]
    RunReviewed { run: Option<Label> },
    #[serde(rename = "run.undo")]
    RunUndone { run: Option<Label>, undone: bool },
    #[serde(rename = "run.redo")]
    RunRedone { run: Option<Label> },
    #[serde(rename = "plan.approved")]
    Approved {
        revision: Revision,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        /// The hosted agent that builds it in this one's place.
        #[serde(skip_serializing_if = "Option::is_none")]
        builder: Option<String>,
    },
    #[serde(rename = "plan.amended")]
    Amended { revision: Revision, amendments: Vec<Amendment> },
    #[serde(rename = "amendment.rejected")]
    AmendmentsRejected { amendments: Vec<Amendment>, reason: Option<String> },
    #[serde(rename = "plan.done")]
    Done {},
    #[serde(rename = "plan.resumed")]
    Resumed {},
    #[serde(rename = "plan.reopened")]
    Reopened { revision: Revision },
    #[serde(rename = "tasks.written")]
    TasksWritten { file: Option<String>, count: usize },
    #[serde(rename = "tasks.answered")]
    TaskAnswered {
        #[serde(rename = "ref")]
        place: String,
        question: String,
        answer: String,
    },
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestPayload {
    pub id: Label,
    pub intent: Option<Intent>,
    pub range: Option<Range>,
    pub quote: Option<String>,
    pub code: Option<CodeExcerpt>,
    pub text: String,
    pub section: Option<String>,
    pub thread: Option<Label>,
    pub confirm: Option<bool>,
    pub order: Option<Label>,
    pub pushed: Option<bool>,
    pub build: Option<bool>,
    pub check: Option<bool>,
    /// A review always has these two.
    pub note: Option<Option<String>>,
    pub comments: Option<Vec<Remark>>,
}

impl RequestPayload {
    pub(crate) fn new(id: Label, text: String) -> Self {
        let (intent, range, quote, section, thread, confirm, order, pushed, note, comments) =
            Default::default();
        Self {
            id,
            intent,
            range,
            quote,
            code: None,
            text,
            section,
            thread,
            confirm,
            order,
            pushed,
            build: None,
            check: None,
            note,
            comments,
        }
    }
}

/// The answer to [`Call::Next`](super::Call::Next).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Waiting {
    Signal(Box<Delivery>, Receipt),
    Role(Role, Receipt),
    /// Nothing, until a signal comes, a request falls due again, or an observer may succeed.
    Nothing {
        due_in_ms: Option<u64>,
    },
}

/// An envelope as `signals` prints it.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delivery {
    #[serde(flatten)]
    pub envelope: Envelope,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redelivered: bool,
    /// The request is on an approved plan, so a change to that needs `amend`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub approved: bool,
    /// This is the hosted agent that builds the plan.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub builds: bool,
    /// Counts from 1, and rises each time the request is taken from the agent that holds it.
    pub generation: Option<u32>,
    /// The path of an earlier holder's unfinished copy: to read, not to send as a candidate.
    pub previous_agent_draft: Option<String>,
    /// What earlier attempts at this request wrote.
    pub landed: Option<Landed>,
    pub context: Option<RequestContext>,
    /// A diff of what people have changed since this agent last saw the plan, if they have.
    pub since: Option<String>,
    /// The last turns of this request's thread, and how many came before those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thread: Vec<Turn>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub thread_left_out: usize,
    /// This agent's suggestions that were rejected since its last request, and how many more were.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejections: Vec<Declined>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub rejections_left_out: usize,
    /// The pasted images that it names, as files. The seat adds them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ImageFile>,
    /// Commands that run as printed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<String>,
}

impl From<Envelope> for Delivery {
    fn from(envelope: Envelope) -> Self {
        let (redelivered, generation, previous_agent_draft, landed, context, since) = Default::default();
        let (thread, thread_left_out, rejections, rejections_left_out, next) = Default::default();
        Self {
            envelope,
            redelivered,
            approved: false,
            builds: false,
            generation,
            previous_agent_draft,
            landed,
            context,
            since,
            thread,
            thread_left_out,
            rejections,
            rejections_left_out,
            images: Vec::new(),
            next,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landed {
    pub suggestions: Vec<Label>,
    pub runs: Vec<Label>,
}

/// Where a request points, as of now.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestContext {
    pub quote: Option<String>,
    pub section: Option<String>,
    pub around: Option<String>,
}

/// What was shown to the agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Receipt {
    Signal {
        printed: Printed,
        /// The request's selection as printed.
        selection: Option<Seen>,
        /// How many of the plan's rejections there were, if it told of them.
        rejections: Option<usize>,
        /// The revision up to which it told what people have changed.
        seen: Option<Revision>,
    },
    Role(Role),
    /// By `revise` or the plan hook.
    Feedback(Vec<Printed>),
}
