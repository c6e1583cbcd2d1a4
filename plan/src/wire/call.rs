//! What the verbs ask of a plan. The field comments are also the MCP tools' descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    AgentComment, Between, Capture, Declared, Envelope, Outcome, Report, RequestKind, Role, Signal, Split,
};
use crate::{
    Label, RequestNumber, Revision,
    text::{Format, Range},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// A seat's first call.
    Sit(Sit),
    /// Looks at what waits for the agent, without taking it.
    Next,
    /// Takes it, now that the agent has it.
    Printed(Receipt),
    Read(Read),
    Export(Export),
    Suggest(Suggest),
    Apply(Apply),
    Respond(Respond, Option<Candidate>),
    Signal(Signal),
    Note(Progress),
    Push(Push),
    Report(Report),
    Tasks(super::TaskCall),
    Comment(AgentComment),
    Capture(Capture),
    /// The text at a REF, or the current one.
    Show(Option<String>),
    Diff(Between),
    Changes(Between),
    Feedback,
    /// The requests up to this one have reached an agent as feedback.
    HandOver(RequestNumber),
    /// The path of the copy that `draft` has just written.
    Drafted(String),
    Split(Split),
}

impl Call {
    /// False for what a seat does by itself: looking for signals, streaming ghost text, splitting orders.
    pub fn is_by_agent(&self) -> bool {
        match self {
            Self::Signal(signal) => signal.kind != "complete.suggestion",
            other => !matches!(other, Self::Next | Self::Split(_) | Self::Tasks(_)),
        }
    }

    /// Whether losing or repeating it does no harm.
    pub fn is_query(&self) -> bool {
        matches!(
            self,
            Self::Next
                | Self::Tasks(super::TaskCall::Errands)
                | Self::Read(_)
                | Self::Export(_)
                | Self::Show(_)
                | Self::Diff(_)
                | Self::Changes(_)
                | Self::Feedback
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sit {
    pub command: String,
    pub declared: Declared,
    /// The alias of the model with which it splits orders.
    pub planner: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seated {
    pub role: Role,
    pub revision: Revision,
}

/// The answer to [`Call::Next`].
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delivery {
    #[serde(flatten)]
    pub envelope: Envelope,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redelivered: bool,
    /// Counts from 1, and rises each time the request is taken from the agent that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<u32>,
    /// The path of an earlier holder's unfinished copy: to read, not to send as a candidate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_agent_draft: Option<String>,
    /// What earlier attempts at this request wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landed: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<Context>,
    /// The earlier turns of this request's thread.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thread: Vec<Turn>,
    /// This agent's suggestions that were rejected since its last request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejections: Vec<Value>,
    /// Commands that run as printed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<String>,
}

impl From<Envelope> for Delivery {
    fn from(envelope: Envelope) -> Self {
        let (generation, previous_agent_draft, thread, rejections, next) = Default::default();
        Self {
            envelope,
            redelivered: false,
            generation,
            previous_agent_draft,
            landed: None,
            context: None,
            thread,
            rejections,
            next,
        }
    }
}

/// Where a request points, as of now.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Context {
    pub quote: Option<String>,
    pub section: Option<String>,
    pub around: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub kind: RequestKind,
    pub asked: String,
    pub answer: Option<String>,
    pub outcome: Option<Outcome>,
}

/// What was shown to the agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Receipt {
    Mail {
        number: u64,
        generation: Option<u32>,
        /// The digest of the request's selection as printed.
        selection: Option<String>,
        /// How many of the plan's rejections there were.
        rejections: usize,
    },
    Role(Role),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Read {
    /// Only the section with this heading.
    pub section: Option<String>,
    /// A unified diff since this revision, in place of the text.
    pub since: Option<Revision>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Export {
    pub pending: Pending,
    /// The digest of the text that the export would overwrite, which must be one of this plan's.
    pub overwrites: Option<String>,
}

/// What an export does with pending suggestions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Pending {
    #[default]
    Reject,
    Accept,
    Keep,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exported {
    pub text: String,
    pub format: Format,
    pub revision: Revision,
}

/// Give one of: `edits`; `request` and `text`; `revision` and `document`; `revision`, `range` and
/// `text`; `revises` and `text`; `withdraw`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Suggest {
    pub edits: Option<Vec<QuotedEdit>>,
    /// Replace this request's selection, wherever it has moved.
    pub request: Option<Label>,
    /// The revision that `range` or `document` is based on.
    pub revision: Option<Revision>,
    /// `[from,to]` in code points.
    pub range: Option<Range>,
    /// The new text.
    pub text: Option<String>,
    /// The whole plan, rewritten. Each change becomes a suggestion.
    pub document: Option<String>,
    /// Accept an older revision, and carry the change over later edits.
    #[serde(default)]
    pub rebase: bool,
    /// One of your own pending suggestions, to propose `text` in its place.
    pub revises: Option<Label>,
    /// One of your own pending suggestions, to take back.
    pub withdraw: Option<Label>,
    /// The suggestion's id; made up if left out.
    pub id: Option<Label>,
    /// A one-line label; by default the agent's name.
    pub author: Option<String>,
}

/// Give `edits`, or `revision` and `text`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Apply {
    pub edits: Option<Vec<QuotedEdit>>,
    /// The revision that `text` is based on.
    pub revision: Option<Revision>,
    /// The whole plan, rewritten.
    pub text: Option<String>,
    /// Accept an older revision, and carry the change over later edits.
    #[serde(default)]
    pub rebase: bool,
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

/// Give at most one of `replace`, `edits` and `candidate`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Respond {
    /// The `id` in the request's payload.
    pub request: Label,
    /// Your reply to the person.
    pub text: String,
    /// By default `changed` with a change, and `answered` without.
    pub outcome: Option<Outcome>,
    /// New text for the request's selection.
    pub replace: Option<String>,
    pub edits: Option<Vec<QuotedEdit>>,
    /// The path that `draft` gave, after you edited that file.
    pub candidate: Option<String>,
    #[serde(default)]
    pub mode: Mode,
    /// Answers for the person to pick from, with `needs-input`.
    #[serde(default)]
    pub choices: Vec<String>,
}

/// A candidate file's content, read by the seat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub revision: Revision,
    pub document: String,
}

/// `suggest` waits for the person to accept; `apply` writes at once, as a run that they can undo.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Mode {
    #[default]
    Suggest,
    Apply,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    /// A short line on what you are doing.
    pub text: String,
}

/// Give `prompt` or `about`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Push {
    /// What the person asked for elsewhere, in their words.
    pub prompt: Option<String>,
    /// What you want to raise, in your words.
    pub about: Option<String>,
    /// Continue this thread.
    pub thread: Option<Label>,
}
