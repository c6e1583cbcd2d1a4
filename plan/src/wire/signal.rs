//! Signals: everything that people and agents say to each other besides edits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{DraftTask, NewComment, NewOrder, Outcome, Role, RunState, Step, Submit};
use crate::{ActorId, Label, Revision, RunNumber, text::Range};

/// A signal as it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Signal {
    pub kind: String,
    /// The revision that its positions refer to; by default the current one.
    #[ts(optional)]
    #[schemars(skip)]
    pub revision: Option<Revision>,
    #[serde(default)]
    #[ts(type = "unknown")]
    #[schemars(with = "serde_json::Map<String, Value>")]
    pub payload: Value,
    /// `all` or `actor:ID`.
    #[ts(optional)]
    pub to: Option<String>,
}

/// A signal as it is delivered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Envelope {
    pub kind: String,
    /// `all` or `actor:ID`.
    pub to: String,
    pub from: ActorId,
    pub revision: Revision,
    #[ts(type = "unknown")]
    pub payload: Value,
}

/// What a person may send.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "payload")]
pub enum PersonSignal {
    #[serde(rename = "ask.request")]
    Ask(Ask),
    #[serde(rename = "agent.request")]
    Task(Task),
    #[serde(rename = "request.cancel")]
    TakeBack { id: Label },
    #[serde(rename = "roster.set")]
    SetRole(RoleChoice),
    #[serde(rename = "order.send")]
    SendOrder(NewOrder),
    /// Drops the parts that no agent has picked up.
    #[serde(rename = "order.cancel")]
    CancelOrder { id: Label },
    /// Sends the parts that are held.
    #[serde(rename = "order.release")]
    ReleaseOrder { id: Label },
    #[serde(rename = "suggestion.accept")]
    Accept(Decision),
    #[serde(rename = "suggestion.reject")]
    Reject(Decision),
    #[serde(rename = "run.stop")]
    StopRun(RunChoice),
    #[serde(rename = "run.reviewed")]
    ReviewRun(RunChoice),
    /// Refused with `CONFLICT` and `later: [{run, number}]` if later runs changed its text.
    #[serde(rename = "run.undo")]
    UndoRun(RunChoice),
    #[serde(rename = "plan.approved")]
    Approve(Approve),
    #[serde(rename = "plan.reopened")]
    Reopen {},
    #[serde(rename = "plan.tasks.request")]
    Breakdown { request: Label },
    #[serde(rename = "tasks.edit")]
    EditTask(super::TaskEdit),
    #[serde(rename = "tasks.accept")]
    AcceptTasks { draft: String },
    /// `place` and `question` are those of the question's row.
    #[serde(rename = "tasks.answer")]
    AnswerTask { place: String, question: String, text: String },
    /// Drops an answer that is not in the file.
    #[serde(rename = "tasks.dismiss")]
    DismissAnswer { number: u64 },
    #[serde(rename = "tasks.unflag")]
    UnflagTasks {},
    #[serde(rename = "comment.add")]
    Comment(NewComment),
    /// Only its author may.
    #[serde(rename = "comment.edit")]
    EditComment { id: Label, text: String },
    /// Only its author may.
    #[serde(rename = "comment.delete")]
    DeleteComment { id: Label },
    #[serde(rename = "comment.reply")]
    ReplyToComment { id: Label, text: String },
    #[serde(rename = "comment.resolve")]
    ResolveComment { id: Label },
    #[serde(rename = "comment.reopen")]
    ReopenComment { id: Label },
    #[serde(rename = "review.submit")]
    Submit(Submit),
    #[serde(rename = "lock.add")]
    Lock { id: Label, range: Range },
    #[serde(rename = "lock.remove")]
    Unlock { id: Label },
    /// `version` is a REF, such as `v2`.
    #[serde(rename = "version.restore")]
    Restore { version: String },
    #[serde(rename = "complete.request")]
    Complete(CompletionRequest),
    #[serde(rename = "complete.cancel")]
    CancelCompletion { request: Label },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Ask {
    pub id: Label,
    pub intent: Intent,
    pub range: Option<Range>,
    pub quote: Option<String>,
    pub text: String,
    /// The id of a request in the thread that this continues.
    pub thread: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    Edit,
    Chat,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Task {
    pub id: Label,
    pub text: String,
    pub section: Option<String>,
    /// The id of a request in the thread that this continues. It takes over that one's selection.
    pub thread: Option<Label>,
    /// Go ahead despite the thread's last warning.
    pub confirm: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RoleChoice {
    pub actor: ActorId,
    pub role: Role,
    /// Whether a request that changes hands comes with its last holder's draft. By default it does.
    pub hand_on_draft: Option<bool>,
}

/// Names one suggestion by `id`, or several by `ids`, which are settled in one operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Decision {
    pub id: Option<Label>,
    pub ids: Option<Vec<Label>>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RunChoice {
    pub run: Label,
    /// Without it, the latest run with that label.
    pub number: Option<RunNumber>,
    /// With `run.undo`: also undo the later runs that changed its text.
    pub with_later: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Approve {
    /// The revision that the approver saw; by default the signal's own.
    pub revision: Option<Revision>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CompletionRequest {
    pub request: Label,
    pub position: usize,
    /// By default the signal's own.
    pub revision: Option<Revision>,
    /// Asks for alternatives that differ from these texts, which the person has already seen.
    pub seen: Option<Vec<String>>,
}

/// What an agent may send.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "payload")]
pub enum AgentSignal {
    #[serde(rename = "agent.reply")]
    Reply(Answer),
    #[serde(rename = "run.status")]
    RunStatus(RunStatus),
    #[serde(rename = "plan.tasks.result")]
    Breakdown(Breakdown),
    #[serde(rename = "complete.suggestion")]
    Completion(Completion),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub request: Label,
    pub text: String,
    pub outcome: Option<Outcome>,
    #[serde(default)]
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct RunStatus {
    /// A label of your choice.
    pub run: Label,
    pub state: RunState,
    /// Left out, the steps stay as they were.
    pub steps: Option<Vec<Step>>,
    #[serde(default)]
    pub ranges: Vec<Range>,
    /// Ignored: only a person reviews a run.
    #[serde(default)]
    pub reviewed: bool,
    /// Ignored: only a person undoes a run.
    #[serde(default)]
    pub undone: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    pub request: Label,
    pub revision: Revision,
    pub tasks: Vec<DraftTask>,
}

/// The payload of `complete.suggestion`. While a model streams, each one replaces the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Completion {
    pub request: Label,
    pub position: usize,
    pub text: String,
    #[serde(default)]
    pub alternatives: Vec<String>,
    /// More is coming for this request.
    #[serde(default)]
    pub partial: bool,
}
