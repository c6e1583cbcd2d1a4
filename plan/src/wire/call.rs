//! What the verbs ask of a plan. The field comments are also the MCP tools' descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    code::CodeAnswer,
    delivery::Receipt,
    envelope::Addressed,
    file::FileCall,
    hosting::{Fail, Finish},
    order::Split,
    review::{AgentComment, Between, Capture, Printed},
    signal::AgentSignal,
    tasks::TaskCall,
};
use crate::{
    ids::{ActorId, Label, Revision},
    text::{self, Range},
    values::{Declared, DraftTask, Outcome, QuotedEdit, Report},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// A seat's first call.
    Sit(Sit),
    /// Does nothing. Its answer follows all that the seat has yet to hear.
    CatchUp,
    /// Looks at what waits for the agent, without taking it.
    Next,
    /// The same, with a request that it holds taken to be due.
    Again,
    /// Takes it, now that the agent has it.
    Printed(Receipt),
    /// How the queue stands for this seat. It takes nothing, and lets go of nothing.
    Inbox,
    /// The agent has read the whole plan at this revision.
    Saw(Revision),
    /// The text for a hosted agent to edit: the plan with its own suggestions accepted.
    WorkingCopy,
    /// A hosted agent takes a request that nobody has come for.
    TakeOver(Printed),
    Finish(Finish),
    Fail(Fail),
    /// Passed on to this person.
    Code(ActorId, CodeAnswer),
    Read(Read),
    Export(Export),
    /// The plan and its review, for the channel to make a file of.
    Html(Pending),
    Suggest(Suggest),
    Apply(Apply),
    Respond(Respond, Option<Candidate>),
    Signal(Addressed<AgentSignal>),
    Note(Progress),
    Push(Push),
    Report(Report),
    Tasks(TaskCall),
    File(FileCall),
    Comment(AgentComment),
    Capture(Capture),
    /// The text at a REF, or the current one.
    Show(Option<String>),
    Diff(Between),
    Changes(Between),
    Feedback,
    /// Markdown for a pull request.
    Summary(super::Departures),
    /// The person has approved the plan in the harness's own dialog.
    ApproveInHarness,
    /// The path of the copy that `draft` has just written.
    Drafted(String),
    Split(Split),
}

impl Call {
    /// False for what a seat does by itself: looking for signals, streaming ghost text, splitting orders, syncing.
    pub fn is_by_agent(&self) -> bool {
        match self {
            Self::Signal(signal) => !matches!(signal.signal, AgentSignal::Completion(_)),
            Self::CatchUp | Self::Next | Self::Again | Self::Inbox | Self::Saw(_) | Self::Code(..) => false,
            other => !matches!(other, Self::Split(_) | Self::Tasks(_) | Self::File(_)),
        }
    }

    /// How much text it brings.
    pub fn bytes(&self) -> usize {
        let (texts, edits) = match self {
            Self::Suggest(it) => ([it.text.as_ref(), it.document.as_ref()], &it.edits),
            Self::Apply(it) => ([it.text.as_ref(), None], &it.edits),
            Self::Respond(it, candidate) => {
                ([it.replace.as_ref(), candidate.as_ref().map(|it| &it.document)], &it.edits)
            }
            Self::Finish(it) => return it.copy.as_ref().map_or(0, |copy| copy.text.len()),
            Self::Capture(it) => return it.text.len(),
            Self::File(FileCall::Save(it)) => return it.text.len(),
            _ => return 0,
        };
        texts
            .into_iter()
            .flatten()
            .chain(edits.iter().flatten().map(|edit| &edit.text))
            .map(String::len)
            .sum()
    }

    /// Whether losing or repeating it does no harm.
    pub fn is_query(&self) -> bool {
        matches!(
            self,
            Self::CatchUp
                | Self::Next
                | Self::Again
                | Self::Inbox
                | Self::WorkingCopy
                | Self::Code(..)
                | Self::Tasks(TaskCall::Pending | TaskCall::Checklist)
                | Self::Read(_)
                | Self::Export(_)
                | Self::Html(_)
                | Self::Show(_)
                | Self::Diff(_)
                | Self::Changes(_)
                | Self::Feedback
                | Self::Summary(_)
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sit {
    pub command: String,
    pub declared: Declared,
    /// The alias of the model with which it splits orders.
    pub planner: Option<String>,
    /// The name of the agent, if the seat runs it.
    pub hosted: Option<String>,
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
    /// Propose it although the plan is approved.
    #[serde(default)]
    pub amend: bool,
    /// Why the approved plan should change.
    pub reason: Option<String>,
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

/// Give at most one of `replace`, `edits` and `candidate`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Respond {
    /// The `id` in the request's payload.
    pub request: Label,
    /// Your reply to the person. With `replies` it can be left out.
    pub text: Option<String>,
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
    /// The task draft, in answer to a request for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<Vec<DraftTask>>,
    /// In answer to a review: one for each of its comments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<CommentAnswer>,
    /// Propose the change although the plan is approved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub amend: bool,
    /// Why the approved plan should change; by default `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct CommentAnswer {
    /// The comment's id.
    pub comment: Label,
    pub text: String,
    /// The change that it calls for, unless you made that in the plan's file.
    #[serde(default)]
    pub edits: Vec<QuotedEdit>,
}

impl Respond {
    /// An answer in words alone.
    pub fn saying(request: Label, text: String) -> Self {
        let (outcome, replace, edits, candidate, mode, choices, tasks, replies) = Default::default();
        let (text, amend, reason) = (Some(text), false, None);
        Self {
            request,
            text,
            outcome,
            replace,
            edits,
            candidate,
            mode,
            choices,
            tasks,
            replies,
            amend,
            reason,
        }
    }

    /// Tells the same response from another.
    pub(crate) fn digest(&self) -> String {
        text::digest(&serde_json::to_string(self).unwrap_or_default())
    }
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
