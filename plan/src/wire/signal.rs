//! Signals: everything that people and agents say to each other besides edits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::{
    code::CodeRequest,
    hosting::HostChoice,
    order::NewOrder,
    review::{NewComment, Submit},
    tasks::TaskEdit,
};
use crate::{
    ids::{ActorId, Label, Revision, RunNumber},
    refusal::{Code, Refusal},
    text::Range,
    values::{CodePlace, DraftTask, Outcome, Role, RunState, Step, WorkMode},
};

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
    /// Ends the work on a request, and keeps it in its thread.
    #[serde(rename = "request.stop")]
    StopRequest { id: Label },
    /// Has the hosted agent that failed at a request try it again.
    #[serde(rename = "request.retry")]
    Retry { id: Label },
    /// It is passed on to the seat, and not kept for one that is away.
    #[serde(rename = "host.choose")]
    Host { seat: ActorId, choice: HostChoice },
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
    /// Takes back an accept or a reject.
    #[serde(rename = "suggestion.reopen")]
    ReopenSuggestion(Decision),
    #[serde(rename = "run.stop")]
    StopRun(RunChoice),
    #[serde(rename = "run.reviewed")]
    ReviewRun(RunChoice),
    /// Refused with `CONFLICT` and `later: [{run, number}]` if later runs changed its text.
    #[serde(rename = "run.undo")]
    UndoRun(RunChoice),
    #[serde(rename = "run.redo")]
    RedoRun(RunChoice),
    #[serde(rename = "plan.approved")]
    Approve(Approve),
    #[serde(rename = "plan.reopened")]
    Reopen {},
    /// Proposes new words for a range of an approved plan.
    #[serde(rename = "amendment.propose")]
    Amend(NewAmendment),
    #[serde(rename = "plan.check")]
    Check(NewCheck),
    #[serde(rename = "plan.done")]
    Done {},
    /// Takes `plan.done` back.
    #[serde(rename = "plan.resumed")]
    Resume {},
    #[serde(rename = "plan.tasks.request")]
    Breakdown { request: Label },
    #[serde(rename = "tasks.edit")]
    EditTask(TaskEdit),
    #[serde(rename = "tasks.accept")]
    AcceptTasks { draft: String },
    /// `place` and `question` are those of the question's row.
    #[serde(rename = "tasks.answer")]
    AnswerTask { place: String, question: String, text: String },
    /// Drops an answer that is not in the file.
    #[serde(rename = "tasks.dismiss")]
    DismissAnswer { number: u64 },
    /// Marks a task of the plan's own checklist, by the `id` of its row.
    #[serde(rename = "tasks.mark")]
    MarkTask { task: u32, status: crate::tasks::Status },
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
    /// Goes on syncing on the branch that is checked out, which is null if there is none.
    #[serde(rename = "file.follow")]
    FollowBranch { branch: Option<String> },
    /// Writes the file again when it is empty or gone.
    #[serde(rename = "file.recreate")]
    RecreateFile {},
    /// Answered with `code.answer`, if the seat is there.
    #[serde(rename = "code.request")]
    AskForCode(CodeRequest),
    /// Says that a reference is right although the code does not bear it out, or takes that back.
    #[serde(rename = "reference.confirm")]
    ConfirmReference { text: String, right: bool },
    #[serde(rename = "complete.request")]
    Complete(CompletionRequest),
    #[serde(rename = "complete.cancel")]
    CancelCompletion { request: Label },
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Ask {
    pub id: Label,
    pub intent: Intent,
    pub range: Option<Range>,
    pub quote: Option<String>,
    /// In place of `range`.
    pub code: Option<CodePlace>,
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

#[skip_serializing_none]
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

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RoleChoice {
    pub actor: ActorId,
    pub role: Role,
    /// Whether a request that changes hands comes with its last holder's draft. By default it does.
    pub hand_on_draft: Option<bool>,
}

/// Names one suggestion by `id`, or several by `ids`, which are settled in one operation.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Decision {
    pub id: Option<Label>,
    pub ids: Option<Vec<Label>>,
    pub reason: Option<String>,
    /// With `suggestion.accept`: take an outdated proposal in place of the person's words.
    pub force: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RunChoice {
    pub run: Label,
    /// Without it, the latest run with that label.
    pub number: Option<RunNumber>,
    /// With `run.undo`: also undo the later runs that changed its text.
    pub with_later: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Approve {
    /// The revision that the approver saw; by default the signal's own.
    pub revision: Option<Revision>,
    pub note: Option<String>,
    /// For a plan hook that is waiting; by default the mode that the harness was in before it planned.
    pub mode: Option<WorkMode>,
    /// The name of the hosted agent that is to build it, in place of the agent that planned.
    pub builder: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewAmendment {
    pub range: Range,
    pub text: String,
    pub reason: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewCheck {
    pub id: Label,
    /// The name of the hosted agent that is to check, in a new conversation. By default the plan's own agent does.
    pub agent: Option<String>,
}

#[skip_serializing_none]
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
    Reply(AgentReply),
    #[serde(rename = "run.status")]
    RunStatus(RunStatus),
    #[serde(rename = "plan.tasks.result")]
    Breakdown(Breakdown),
    #[serde(rename = "complete.suggestion")]
    Completion(Completion),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentReply {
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
    /// The channel adds it for people's sockets.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub number: Option<RunNumber>,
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

impl PersonSignal {
    /// Whether it is only passed on, and never stored.
    pub(crate) fn is_passing(&self) -> bool {
        matches!(self, Self::Complete(_) | Self::CancelCompletion { .. } | Self::AskForCode(_))
    }
}

impl Completion {
    pub fn gone(&self) -> Refusal {
        Code::CompletionGone
            .because(format!("completion request {} was canceled, replaced or unknown", self.request))
    }
}
